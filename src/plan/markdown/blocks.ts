import MarkdownIt, { type StateBlock, type Token } from 'markdown-it';
import { UsageError } from '../../text/errors.ts';

export type Block = { line: number; source: string } & (
  | { kind: 'item' | 'text' }
  | { kind: 'heading'; level: number }
  | { kind: 'fence'; language: string; content: string; isClosed: boolean }
);

const DEEPEST = 400;
const FRONT_MATTER =
  /^(---|\+\+\+)[ \t]*\n(?=\s*(?:#.*\n\s*)*[\p{L}\d_"'-]+\s*[:=])[^]*?\n(?:\1|\.\.\.)[ \t]*(?=\n|$)/u;
// What is pasted from a page or typed on a CJK keyboard is indented with other spaces.
const LINE_START = /^[ \t\u00a0\u3000>#*+\-\d.)]+/gm;

function textOf(state: StateBlock, line: number): string {
  return state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line] ?? 0);
}

/** To CommonMark, what is indented too far is code. In a plan it is a step that was indented by eye. */
function overIndented(state: StateBlock, line: number, end: number): boolean {
  const [outer, indent] = [state.blkIndent, state.sCount[line] ?? 0];
  if (indent - outer < 4) return false;
  state.blkIndent = indent - 3;
  state.md.block.tokenize(state, line, end);
  state.blkIndent = outer;
  return true;
}

/** In place of all HTML blocks, since a checklist inside `<details>` is still a checklist. */
function comment(state: StateBlock, line: number, end: number): boolean {
  if (!textOf(state, line).startsWith('<!--')) return false;
  let last = line;
  while (last < end - 1 && !textOf(state, last).includes('-->')) last++;
  state.line = last + 1;
  return true;
}

/** A paragraph would swallow the items that CommonMark doesn't let interrupt it, so each line stands alone. */
function singleLine(state: StateBlock, line: number, end: number, isProbe: boolean): boolean {
  if (isProbe) return true;
  const isUnderlined = state.level === 0 && line + 1 < end && /^(?:=+|-{2,})\s*$/.test(textOf(state, line + 1));
  state.line = line + (isUnderlined ? 2 : 1);
  const tag = isUnderlined && textOf(state, line + 1).startsWith('=') ? 'h1' : 'h2';
  state.push(isUnderlined ? 'heading_open' : 'text', tag, 0).map = [line, state.line];
  return true;
}

// A list and its item are two levels.
const parser = new MarkdownIt({ maxNesting: 2 * DEEPEST + 2 }).disable(['table', 'reference', 'lheading']);
parser.block.ruler.at('code', overIndented);
parser.block.ruler.at('html_block', comment);
// Any unquoted line ends a quote. Otherwise each quote looks ahead to the next blank line, which is quadratic.
parser.block.ruler.at('paragraph', singleLine, { alt: ['blockquote'] });

function blockOf({ type, tag, level, info, content, map }: Token, line: number, source: string): Block | undefined {
  if (level > 2 * DEEPEST) throw new UsageError(`Line ${line + 1} is nested over ${DEEPEST} deep. Flatten it.`);
  if (type === 'list_item_open') return { kind: 'item', line, source };
  if (type === 'fence') {
    // A closed fence spans two lines more than it holds.
    const isClosed = (map?.[1] ?? 0) - line - (content.match(/.*\n|.+/g)?.length ?? 0) === 2;
    return { kind: 'fence', line, source, language: info.trim().toLowerCase(), content, isClosed };
  }
  if (type === 'heading_open' && level === 0 && !/^(?: {4}|\t)/.test(source)) {
    return { kind: 'heading', line, source, level: Number(tag.slice(1)) };
  }
  return type === 'text' || type === 'heading_open' ? { kind: 'text', line, source } : undefined;
}

export function indentOf(source: string): number {
  let column = 0;
  for (const char of /^[\s>]*/.exec(source)?.[0] ?? '') column += char === '\t' ? 4 - (column % 4) : 1;
  return column;
}

function normalised(markdown: string): string {
  return markdown
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n')
    .replace(LINE_START, (start) => start.replace(/[\u00a0\u3000]/g, ' '));
}

export const linesOf = (markdown: string): string[] => normalised(markdown).split('\n');

/** With its opening and closing lines, or empty. */
export function frontMatterOf(markdown: string): string {
  return /^\ufeff?---/.test(markdown) ? (FRONT_MATTER.exec(normalised(markdown))?.[0] ?? '') : '';
}

/** The lines that can matter to a plan, in order. Comments and front matter are left out, and a fence is one block. */
export function blocksOf(markdown: string): Block[] {
  const text = normalised(markdown).replace(FRONT_MATTER, (matter) => matter.replace(/.+/g, ''));
  const lines = text.split('\n');
  const tokens: Token[] = [];
  parser.block.parse(text, parser, {}, tokens);
  const blocks: Block[] = [];
  for (const token of tokens) {
    const line = token.map?.[0];
    if (line === undefined) continue;
    const block = blockOf(token, line, lines[line] ?? '');
    if (block && (block.kind === 'fence' || line !== blocks.at(-1)?.line)) blocks.push(block);
  }
  return blocks;
}
