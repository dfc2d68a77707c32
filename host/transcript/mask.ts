import { valuesIn } from "./secret-values";

const MASK = "[masked]";
const SHORTEST_SECRET = 4;
/** The most text that waits while a token's shape is in doubt. */
const LONGEST_DOUBT = 4096;

/** A run of characters within a token's shape. Runs are greedy and never give a character back. */
interface Step {
  accepts(char: string): boolean;
  min: number;
  max: number;
  /** Part of the shape, but not of the secret. */
  shown?: boolean;
  /** Reaching `min` here settles that what was read is a secret. */
  decides?: boolean;
}

function run(chars: RegExp, min: number, max = min): Step {
  return { accepts: (char) => chars.test(char), min, max };
}

function literal(text: string): Step[] {
  return [...text].map((expected) => ({ accepts: (char) => char === expected, min: 1, max: 1 }));
}

function body(chars: RegExp, min: number, max = Infinity): Step {
  return { ...run(chars, min, max), decides: true };
}

const ALPHANUMERIC = /[A-Za-z0-9]/;
const BASE64URL = /[\w-]/;
const URL_USER = [...literal("://"), run(/[^\s/:?#"<>]/, 0, 256), ...literal(":")].map((step) => ({
  ...step,
  shown: true,
}));
const URL_PASSWORD = run(/[^\s/@"<>]/, 1, LONGEST_DOUBT / 2 - 1);
const URL_AT = { ...body(/@/, 1, 1), shown: true };

const SHAPES: Step[][] = [
  [...literal("gh"), run(/[pousr]/, 1), ...literal("_"), body(/\w/, 30)],
  [...literal("github_pat_"), body(/\w/, 30)],
  ...["ant", "proj", "svcacct", "admin"].map((kind) => [...literal(`sk-${kind}-`), body(BASE64URL, 20)]),
  [...literal("sk-"), body(ALPHANUMERIC, 32)],
  [...literal("A"), run(/[KS]/, 1), ...literal("IA"), body(/[A-Z0-9]/, 16, 16)],
  [...literal("xox"), run(/[abeprs]/, 1), ...literal("-"), body(BASE64URL, 10)],
  [...literal("xapp-"), run(/\d/, 1), body(BASE64URL, 10)],
  [...literal("npm_"), body(ALPHANUMERIC, 36)],
  [...literal("glpat-"), body(BASE64URL, 20)],
  [...literal("slw_"), body(/[0-9a-f]/, 64)],
  [
    ...literal("eyJ"),
    run(BASE64URL, 8, LONGEST_DOUBT - 8),
    ...literal(".eyJ"),
    body(BASE64URL, 1),
    ...literal("."),
    body(BASE64URL, 1),
  ],
  [...URL_USER, URL_PASSWORD, URL_AT],
  // People leave an @ in a password unescaped, and most clients accept it.
  [...URL_USER, URL_PASSWORD, ...literal("@"), URL_PASSWORD, URL_AT],
];

const SHAPES_BY_FIRST_CODE = Array.from({ length: 128 }, (_, code) =>
  SHAPES.filter(([first]) => first?.accepts(String.fromCharCode(code))),
);

/** False if the next few characters already rule the shape out, as they do for most words. */
function mayBegin(shape: Step[], text: string, index: number): boolean {
  for (let at = index; at < text.length; at++) {
    const step = shape[at - index];
    if (step?.min !== 1 || step.max !== 1) return true;
    if (!step.accepts(text.charAt(at))) return false;
  }
  return true;
}

/** A token starts a word. The letter that ends a JSON, URL or terminal escape is not part of one. */
const TOKEN_START = /(?=:)|(?<![A-Za-z0-9])|(?<=\\[nrt]|%[0-9A-F]{2}|\[[0-9;]{0,16}[mK])/y;
const LOOKBEHIND = 18;

const KEY_HEADERS = [
  ...["", "RSA ", "DSA ", "EC ", "OPENSSH ", "ENCRYPTED "].map((kind) => `-----BEGIN ${kind}PRIVATE KEY-----`),
  "-----BEGIN PGP PRIVATE KEY BLOCK-----",
];
/** A key goes on while long lines of base64 follow closely, whatever numbers or quotes them. */
const KEY_LINE = 32;
const KEY_GAP = 256;

type Hide = (from: number, to: number) => void;

/** Text that may turn out to be a secret. Positions count from the start of the stream. */
interface Candidate {
  /** Where the text begins that has to wait for this candidate. */
  doubtFrom: number;
  /** False once nothing more can belong to it. */
  read(char: string, at: number, hide: Hide): boolean;
  /** Whether the other is at the same point, which makes it needless and keeps the candidates few. */
  covers(other: Candidate): boolean;
}

class Token implements Candidate {
  doubtFrom = Infinity;
  private index = 0;
  private count = 0;

  constructor(private readonly shape: Step[]) {}

  read(char: string, at: number, hide: Hide): boolean {
    let step = this.shape[this.index];
    while (step && !(this.count < step.max && step.accepts(char))) {
      if (this.count < step.min) return false;
      step = this.shape[++this.index];
      this.count = 0;
    }
    if (!step) return false;
    this.count++;
    if (!step.shown) this.doubtFrom = Math.min(this.doubtFrom, at);
    if (step.decides && this.count >= step.min) {
      hide(this.doubtFrom, step.shown ? at : at + 1);
      this.doubtFrom = Infinity;
    }
    return true;
  }

  covers(other: Candidate): boolean {
    return other instanceof Token && other.shape === this.shape && other.index === this.index;
  }
}

class KeyBody implements Candidate {
  private gap = "";
  private line = 0;

  constructor(
    private readonly footer: string,
    public doubtFrom: number,
  ) {}

  read(char: string, at: number, hide: Hide): boolean {
    this.gap += char;
    this.line = /[A-Za-z0-9+/=]/.test(char) ? this.line + 1 : 0;
    const ended = char === "-" && this.gap.endsWith(this.footer);
    if (ended || this.line >= KEY_LINE) {
      hide(this.doubtFrom, at + 1);
      this.doubtFrom = at + 1;
      this.gap = "";
    }
    return !ended && this.gap.length < KEY_GAP;
  }

  covers(other: Candidate): boolean {
    return other instanceof KeyBody && other.footer === this.footer && other.doubtFrom === this.doubtFrom;
  }
}

/** A node of an Aho-Corasick automaton, which finds every known text in one pass. */
class Prefix {
  readonly next = new Map<string, Prefix>();
  fallback?: Prefix;
  /** The length of the longest known text that ends here. */
  found = 0;
  /** Set where a private key's header ends. */
  footer?: string;

  constructor(readonly length: number) {}

  add(text: string): Prefix {
    let node: Prefix = this;
    for (const char of text.split("")) {
      const child = node.next.get(char) ?? new Prefix(node.length + 1);
      node.next.set(char, child);
      node = child;
    }
    node.found = text.length;
    return node;
  }

  after(char: string): Prefix {
    let node: Prefix = this;
    while (node.fallback && !node.next.has(char)) node = node.fallback;
    return node.next.get(char) ?? node;
  }
}

function automaton(secrets: string[]): Prefix {
  const root = new Prefix(0);
  for (const secret of secrets) root.add(secret);
  for (const header of KEY_HEADERS) root.add(header).footer = header.replace("BEGIN", "END");
  const queue = [root];
  for (const node of queue) {
    for (const [char, child] of node.next) {
      child.fallback = node.fallback?.after(char) ?? root;
      child.found ||= child.fallback.found;
      child.footer ??= child.fallback.footer;
      queue.push(child);
    }
  }
  return root;
}

/** Decides one character at a time, so where the chunks are cut cannot change the result. */
class MaskStream {
  private candidates: Candidate[] = [];
  /** Secret spans not yet written, in order and apart from each other. */
  private readonly spans: { from: number; to: number }[] = [];
  private behind = "";
  private held = "";
  private position = 0;
  private maskedTo = -1;

  constructor(
    private prefix: Prefix,
    private readonly keepsLines = false,
  ) {}

  write(chunk: string): string {
    const text = this.behind + chunk;
    for (let index = this.behind.length; index < text.length; index++) this.read(text, index);
    this.behind = text.slice(-LOOKBEHIND);
    this.held += chunk;
    const halfPair = /[\ud800-\udbff]$/.test(this.behind) ? 1 : 0;
    const doubts = this.candidates.map((candidate) => candidate.doubtFrom);
    return this.release(Math.min(this.position - Math.max(this.prefix.length, halfPair), ...doubts));
  }

  end(): string {
    return this.release(this.position);
  }

  private read(text: string, index: number): void {
    const char = text.charAt(index);
    const at = this.position++;
    const shapes = SHAPES_BY_FIRST_CODE[text.charCodeAt(index)];
    TOKEN_START.lastIndex = index;
    if (shapes?.length && TOKEN_START.test(text)) {
      for (const shape of shapes) if (mayBegin(shape, text, index)) this.candidates.push(new Token(shape));
    }
    if (this.candidates.length > 0) {
      const alive: Candidate[] = [];
      for (const candidate of this.candidates) {
        if (candidate.read(char, at, this.hide) && !alive.some((older) => older.covers(candidate))) {
          alive.push(candidate);
        }
      }
      this.candidates = alive;
    }
    this.prefix = this.prefix.after(char);
    if (this.prefix.found > 0) this.hide(this.position - this.prefix.found, this.position);
    if (this.prefix.footer) this.candidates.push(new KeyBody(this.prefix.footer, this.position));
  }

  private readonly hide: Hide = (from, to) => {
    const span = { from, to };
    for (let last = this.spans.at(-1); last && last.to >= span.from; last = this.spans.at(-1)) {
      span.from = Math.min(span.from, last.from);
      span.to = Math.max(span.to, last.to);
      this.spans.pop();
    }
    this.spans.push(span);
  };

  /** No secret can still begin before `settled`. */
  private release(settled: number): string {
    const start = this.position - this.held.length;
    const waiting = this.spans.findIndex((span) => span.from > settled);
    let written = start;
    let output = "";
    for (const { from, to } of this.spans.splice(0, waiting < 0 ? this.spans.length : waiting)) {
      if (from > this.maskedTo) output += this.held.slice(written - start, from - start) + MASK;
      if (this.keepsLines) output += this.held.slice(Math.max(written, from) - start, to - start).replace(/[^\n]/g, "");
      written = Math.max(written, to);
      this.maskedTo = written;
    }
    if (settled > written) output += this.held.slice(written - start, settled - start);
    if (Math.max(written, settled) > start) this.held = this.held.slice(Math.max(written, settled) - start);
    return output;
  }
}

/** Replaces known secrets and well-known token shapes. Secrets that touch or overlap become one mask. */
export class Masker {
  private readonly root: Prefix;

  constructor(secrets: string[]) {
    const forms = [...secrets, ...secrets.flatMap(valuesIn)]
      .flatMap((secret) => [secret.trim(), ...secret.split(/[\r\n]+/).map((line) => line.trim())])
      .filter((form) => form.length >= SHORTEST_SECRET);
    this.root = automaton(forms.flatMap((form) => [form, JSON.stringify(form).slice(1, -1)]));
  }

  mask(text: string): string {
    const stream = this.stream();
    return stream.write(text) + stream.end();
  }

  /** A secret of several lines leaves its line breaks behind, so that every later line keeps its number. */
  maskLines(text: string): string {
    const stream = new MaskStream(this.root, true);
    return stream.write(text) + stream.end();
  }

  stream(): { write(chunk: string): string; end(): string } {
    return new MaskStream(this.root);
  }
}
