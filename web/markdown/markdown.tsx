import { Square, SquareCheck } from "lucide-react";
import type { MarkedToken, Token, Tokens } from "marked";
import { createElement, memo, PureComponent, type ReactNode, useRef } from "react";
import { ExternalLink } from "../ui/external-link";
import { inOrder } from "../ui/in-order";
import { type Blocks, readBlocks } from "./blocks";
import { CodeBlock } from "./code";

/** Text nested a thousand levels deep overflows the parser's stack. It is shown plain, and the page lives on. */
export class Markdown extends PureComponent<{ text: string }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    const { text } = this.props;
    return (
      <div dir="auto" className="markdown">
        {this.state.failed ? <p className="whitespace-pre-wrap">{text}</p> : <Formatted text={text} />}
      </div>
    );
  }
}

/** Tokens become React elements and never markup, so HTML stays text. A picture becomes a link and is not fetched. */
function Formatted({ text }: { text: string }): ReactNode {
  const blocks = useRef<Blocks>(undefined);
  blocks.current = readBlocks(text, blocks.current);
  return inOrder(blocks.current.tokens, (token) => <Block token={token} />);
}

const Block = memo(function Block({ token }: { token: Token }): ReactNode {
  return render(token);
});

const renderAll = (tokens: Token[]): ReactNode => inOrder(tokens, render);

function decodeEntities(text: string): string {
  return text.replace(/&#?\w{1,32};/g, (entity) => {
    const decoder = document.createElement("textarea");
    decoder.innerHTML = entity;
    return decoder.value;
  });
}

function render(unknown: Token): ReactNode {
  const token = unknown as MarkedToken;
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p dir="auto">{renderAll(token.tokens)}</p>;
    case "heading":
      // The page's own headings take the first two levels.
      return createElement(`h${Math.min(token.depth + 2, 6)}`, null, renderAll(token.tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return createElement(token.type, null, renderAll(token.tokens));
    case "hr":
    case "br":
      return createElement(token.type);
    case "list":
      return token.ordered ? (
        <ol start={token.start || 1}>{renderAll(token.items)}</ol>
      ) : (
        <ul>{renderAll(token.items)}</ul>
      );
    case "list_item":
      return <li className={token.task ? "-ml-5 list-none" : undefined}>{renderAll(token.tokens)}</li>;
    case "checkbox": {
      const Box = token.checked ? SquareCheck : Square;
      return (
        <Box role="img" aria-label={token.checked ? "Done" : "To do"} className="mr-1.5 mb-0.5 inline text-muted" />
      );
    }
    case "table":
      return renderTable(token);
    case "code":
      return <CodeBlock text={token.text} language={token.lang?.match(/^[\w#+-]+/)?.[0]} />;
    case "codespan":
      return <code className="inline-code">{token.text}</code>;
    case "link":
    case "image":
      return (
        <ExternalLink href={token.href} className="link">
          {token.type === "link" ? renderAll(token.tokens) : `Image: ${token.text || token.href}`}
        </ExternalLink>
      );
    case "html":
      return token.block ? <p className="whitespace-pre-wrap">{token.text.trimEnd()}</p> : token.text;
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? renderAll(token.tokens) : decodeEntities(token.text);
  }
}

function renderTable({ header, rows }: Tokens.Table): ReactNode {
  const renderRow = (cells: Tokens.TableCell[]): ReactNode => (
    <tr>
      {inOrder(cells, (cell) =>
        createElement(cell.header ? "th" : "td", { style: { textAlign: cell.align } }, renderAll(cell.tokens)),
      )}
    </tr>
  );
  return (
    <div className="table-frame overflow-x-auto">
      <table>
        <thead>{renderRow(header)}</thead>
        <tbody>{inOrder(rows, renderRow)}</tbody>
      </table>
    </div>
  );
}
