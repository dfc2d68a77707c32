import { isUtf8 } from "node:buffer";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { ContentBlock, PromptCapabilities } from "@agentclientprotocol/sdk/unstable";
import { formatBytes, isImage } from "../../convex/domain/files";
import type { Attachment } from "../../convex/domain/transcript";
import type { Run } from "./context";

/** What one prompt embeds, in bytes. Models refuse larger images, and more text would crowd out the work. */
const EMBEDDED = { image: 3_500_000, images: 14_000_000, text: 200_000 };

/** Every attachment is saved beside the checkout, where git does not see it. Images and text also go in the prompt. */
export async function attachmentBlocks(
  run: Run,
  attachments: Attachment[],
  can: PromptCapabilities = {},
): Promise<ContentBlock[]> {
  const blocks: ContentBlock[] = [];
  const room = { ...EMBEDDED };
  for (const { id, name, type } of attachments) {
    const bytes = await run.download(id);
    const folder = join(run.folders.attachments, id.slice(0, 8));
    const path = join(
      folder,
      name
        .replace(/^\.+$|[^\p{L}\p{N}._-]+/gu, "_")
        .slice(-60)
        .toWellFormed(),
    );
    mkdirSync(folder, { recursive: true });
    writeFileSync(path, bytes);

    const uri = pathToFileURL(path).href;
    blocks.push({
      type: "text",
      text: `Attached: ${JSON.stringify(name)} (${type}, ${formatBytes(bytes.length)}), saved at ${path}`,
    });
    if (isImage(type) && can.image && bytes.length <= Math.min(room.image, room.images)) {
      room.images -= bytes.length;
      blocks.push({ type: "image", mimeType: type, data: bytes.toString("base64") });
    } else if (bytes.length <= room.text && type !== "application/pdf" && isUtf8(bytes) && !bytes.includes(0)) {
      room.text -= bytes.length;
      const text = new TextDecoder().decode(bytes);
      blocks.push(
        can.embeddedContext ? { type: "resource", resource: { uri, mimeType: type, text } } : { type: "text", text },
      );
    }
  }
  return blocks;
}
