import type { Token } from 'markdown-it';
import { sanitise } from '../../src/text/sanitise.ts';
import { diffLines } from './code.ts';
import { highlight } from './highlight.ts';
import { muted, span, type Line } from './line.ts';
import { inlineLines, markdownParser } from './markdown-inline.ts';
import { PLAIN, THEME, bold, type Style } from './style.ts';
import { table, type Alignment } from './table.ts';
import { indent, wrap } from './wrap.ts';

interface Block {
  token: Token;
  children: Block[];
}

const NARROWEST = 8;

function nest(tokens: readonly Token[]): Block[] {
  const levels: Block[][] = [[]];
  for (const token of tokens) {
    const children: Block[] = [];
    if (token.nesting === -1) levels.pop();
    else levels.at(-1)?.push({ token, children });
    if (token.nesting === 1) levels.push(children);
  }
  return levels[0] ?? [];
}

const textIn = ({ children }: Block, style: Style): Line[] => inlineLines(children[0]?.token.children ?? [], style);

function code({ content, info }: Token, width: number): Line[] {
  const label = info.trim().split(/\s/)[0] ?? '';
  const text = content.replace(/\n$/, '');
  const isDiff = label === 'diff' && /^@@ -\d/m.test(text);
  const lines = isDiff ? diffLines(text, width - 2) : highlight(text, label).flatMap((line) => wrap(line, width - 2));
  return indent(lines, [muted('│ ')], [muted('│ ')]);
}

function list({ token, children }: Block, width: number): Line[] {
  const first = Number(token.attrGet('start') ?? 1);
  const digits = `${first + children.length - 1}`.length;
  return children.flatMap((item, index) => {
    const marker = token.tag === 'ol' ? `${`${first + index}`.padStart(digits)}. ` : '• ';
    const lines = item.children.flatMap((block) => renderBlock(block, width - marker.length));
    return indent(lines.length ? lines : [[]], [span(marker, THEME.accent)]);
  });
}

function grid({ children: parts }: Block, width: number): Line[] {
  const rows = parts.flatMap(({ children }) => children);
  const cells = rows.map((row, index) => row.children.map((cell) => textIn(cell, index ? PLAIN : bold()).flat()));
  const alignments = (rows[0]?.children ?? []).map(
    ({ token }) => String(token.attrGet('style') ?? ':left').split(':')[1],
  );
  return table(cells, alignments as Alignment[], width);
}

function renderBlock(block: Block, room: number): Line[] {
  const { token } = block;
  const width = Math.max(NARROWEST, room);
  switch (token.type) {
    case 'heading_open':
      return textIn(block, bold(token.tag <= 'h2' ? THEME.accent : PLAIN)).flatMap((line) => wrap(line, width));
    case 'fence':
    case 'code_block':
      return code(token, width);
    case 'bullet_list_open':
    case 'ordered_list_open':
      return list(block, width);
    case 'blockquote_open':
      return indent(renderBlocks(block.children, width - 2), [muted('▎ ')], [muted('▎ ')]);
    case 'table_open':
      return grid(block, width);
    case 'hr':
      return [[muted('─'.repeat(Math.min(width, 40)))]];
    default:
      return textIn(block, PLAIN).flatMap((line) => wrap(line, width));
  }
}

function renderBlocks(blocks: readonly Block[], width: number): Line[] {
  return blocks.flatMap((block, index) => (index ? [[], ...renderBlock(block, width)] : renderBlock(block, width)));
}

const parse = (text: string): Block[] => nest(markdownParser().parse(text, {}));

export function markdown(text: string, width: number): Line[] {
  return renderBlocks(parse(sanitise(text)), width);
}

/** A block with more rows than this is settled in parts, which may look a little off until the reply is whole. */
const MOST_OPEN_ROWS = 60;

/** Renders a reply as it grows. What is finished is kept, so a frame costs the same however long the reply is. */
export class GrowingMarkdown {
  private width = 0;
  private settledText = '';
  private settled: Line[] = [];
  /** The opening row of a fence that was settled in part. */
  private carried: string[] = [];

  render(text: string, width: number): Line[] {
    if (width !== this.width || !text.startsWith(this.settledText)) {
      Object.assign(this, { width, settledText: '', settled: [], carried: [] });
    }
    const rows = [...this.carried, ...text.slice(this.settledText.length).split('\n')];
    const blocks = parse(rows.map(sanitise).join('\n'));
    // A last line that is still being written may yet join the block before it, as "2" does on becoming "2. Next".
    const firstOpen = blocks.findLastIndex(({ token }) => (token.map?.[0] ?? 0) < rows.length - 1);
    const [start = 0, end = 0] = blocks[firstOpen]?.token.map ?? [];
    if (firstOpen > 0) this.settle(rows.slice(0, start), [...renderBlocks(blocks.slice(0, firstOpen), width), []], []);
    else if (end - start > MOST_OPEN_ROWS) {
      const done = rows.slice(0, end - 2);
      const opening = blocks[0]?.token.type === 'fence' ? rows.slice(start, start + 1) : [];
      this.settle(done, markdown(`${done.join('\n')}\n`, width), opening);
    } else return [...this.settled, ...renderBlocks(blocks, width)];
    return this.render(text, width);
  }

  private settle(rows: string[], lines: Line[], carried: string[]): void {
    this.settledText += `${rows.slice(this.carried.length).join('\n')}\n`;
    this.settled = this.settled.concat(lines);
    this.carried = carried;
  }
}
