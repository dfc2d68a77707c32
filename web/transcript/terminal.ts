import Anser from "anser";

export interface Span {
  text: string;
  className: string;
}

const ESC = "\u001b";

/** Titles and hyperlinks, cursor movements, character sets, and a sequence that the text ends in the middle of. */
const NOT_A_STYLE = new RegExp(
  [`\\][^\u0007${ESC}\n]*(?:\u0007|${ESC}\\\\)?`, "\\[[0-?]*[ -/]*(?:[@-ln-~]|$)", "[ -/]*[0-Z^-~]", "$"]
    .map((sequence) => ESC + sequence)
    .join("|"),
  "g",
);
const TO_LINE_START = new RegExp(`${ESC}\\[[01]?G`, "g");

/** The theme's own colours stay readable in light and dark, which a terminal's do not. */
const COLOURS: Record<string, string> = {
  red: "text-bad",
  green: "text-good",
  yellow: "text-warn",
  blue: "text-review",
  magenta: "text-merged",
  cyan: "text-accent",
};

/** A progress bar draws over its line, and only the last drawing is left. */
function lastDrawn(line: string): string {
  return line.split("\r").findLast((drawing) => drawing !== "") ?? "";
}

/** What a terminal would show for a program's output. */
export function terminalSpans(output: string): Span[] {
  const styled = output.replace(TO_LINE_START, "\r").replace(NOT_A_STYLE, "").split("\n").map(lastDrawn).join("\n");
  return Anser.ansiToJson(styled.trimEnd(), { use_classes: true, remove_empty: true }).map(
    ({ content, fg, decorations }) => ({
      text: content.replace(/[^\P{Cc}\n\t]/gu, ""),
      className: [
        COLOURS[fg?.replace(/^ansi-(bright-)?/, "")] ?? (decorations.includes("dim") ? "text-muted" : ""),
        decorations.includes("bold") ? "font-semibold" : "",
      ].join(" "),
    }),
  );
}
