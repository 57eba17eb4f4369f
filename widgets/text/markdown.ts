import type { Token, default as MarkdownIt } from 'markdown-it';
import { sanitise } from '../../src/text/sanitise.ts';
import { diffLines, highlight } from './code.ts';
import { muted, span, type Line, type Span } from './line.ts';
import { FLAGS, PLAIN, THEME, bold, foregroundOf, withForeground, type Style } from './style.ts';
import { table, type Alignment } from './table.ts';
import { keepUnderscores } from './underscores.ts';
import { indent, wrap } from './wrap.ts';

const EMPHASIS: Record<string, number> = { strong: FLAGS.bold, em: FLAGS.italic, s: FLAGS.strike, a: FLAGS.underline };

let parser: InstanceType<typeof MarkdownIt> | undefined;

function markdownParser(): InstanceType<typeof MarkdownIt> {
  // Required on first use: an import would have the first frame wait for it.
  return (parser ??= new (require('markdown-it') as typeof MarkdownIt)().use(keepUnderscores));
}

/** A line for each break. With `showsAddresses`, a link is followed by where it leads, so its text can't hide that. */
function inlineLines(tokens: readonly Token[], base: Style, showsAddresses = true): Line[] {
  const lines: Span[][] = [[]];
  const styles = [base];
  let address = '';
  for (const token of tokens) {
    const line = lines.at(-1) ?? [];
    const style = styles.at(-1) ?? base;
    if (token.type === 'link_open') address = String(token.attrGet('href') ?? '');
    if (token.type === 'link_close' && showsAddresses && line.at(-1)?.text !== address)
      line.push(muted(` (${address})`));
    if (token.nesting === 1) styles.push(style | (EMPHASIS[token.tag] ?? 0));
    else if (token.nesting === -1) styles.pop();
    else if (token.type.endsWith('break')) lines.push([]);
    else if (token.type === 'code_inline')
      line.push(span(token.content, withForeground(style, foregroundOf(THEME.active))));
    else if (token.type === 'image') line.push(muted(`[image: ${token.content}]`));
    else if (token.content) line.push(span(token.content, style));
  }
  return lines;
}

export function inlineMarkdown(text: string, style: Style = PLAIN): Line {
  return inlineLines(markdownParser().parseInline(text, {})[0]?.children ?? [], style, false).flat();
}

interface Block {
  token: Token;
  children: Block[];
}

const MIN_WIDTH = 8;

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
  const width = Math.max(MIN_WIDTH, room);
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

/** A block with more rows than this is cached in parts, which may look a little off until the reply is whole. */
const MAX_OPEN_ROWS = 60;

/** Renders a reply as it grows. What is finished is kept, so a frame costs the same however long the reply is. */
export class StreamingMarkdown {
  private width = 0;
  private settledText = '';
  private settled: Line[] = [];
  /** The opening row of a fence whose start is already cached. */
  private openFence: string[] = [];

  render(text: string, width: number): Line[] {
    if (width !== this.width || !text.startsWith(this.settledText)) {
      Object.assign(this, { width, settledText: '', settled: [], openFence: [] });
    }
    const rows = [...this.openFence, ...text.slice(this.settledText.length).split('\n')];
    const blocks = parse(rows.map(sanitise).join('\n'));
    // A last line that is still being written may yet join the block before it, as "2" does on becoming "2. Next".
    const firstOpen = blocks.findLastIndex(({ token }) => (token.map?.[0] ?? 0) < rows.length - 1);
    const [start = 0, end = 0] = blocks[firstOpen]?.token.map ?? [];
    if (firstOpen > 0) this.settle(rows.slice(0, start), [...renderBlocks(blocks.slice(0, firstOpen), width), []], []);
    else if (end - start > MAX_OPEN_ROWS) {
      const done = rows.slice(0, end - 2);
      const opening = blocks[0]?.token.type === 'fence' ? rows.slice(start, start + 1) : [];
      this.settle(done, markdown(`${done.join('\n')}\n`, width), opening);
    } else return [...this.settled, ...renderBlocks(blocks, width)];
    return this.render(text, width);
  }

  private settle(rows: string[], lines: Line[], openFence: string[]): void {
    this.settledText += `${rows.slice(this.openFence.length).join('\n')}\n`;
    this.settled = this.settled.concat(lines);
    this.openFence = openFence;
  }
}
