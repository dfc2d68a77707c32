import { v } from "convex/values";

/** A host uploads each encrypted part of a checkpoint under this name. */
export const CHECKPOINT_FILE = "checkpoint";

export const vCheckpoint = v.object({
  parts: v.array(v.id("files")),
  /** Paths with work that the checkpoint does not hold. */
  leftOut: v.array(v.string()),
});
