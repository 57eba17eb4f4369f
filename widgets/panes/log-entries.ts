// The lines of each kind of entry in the command log.
import { oneLine, reveal } from '../../src/text/sanitise.ts';
import { plural } from '../../src/text/format.ts';
import { diffLines, highlight } from '../text/code.ts';
import { detailLines, type Detail } from '../text/detail.ts';
import { blank, clip, muted, restyle, span, spread, widthOf, type Line, type Span } from '../text/line.ts';
import { FLAGS, PLAIN, THEME, bold, verbatim, type Style } from '../text/style.ts';
import { indent, paragraphs, wrap } from '../text/wrap.ts';

export interface Command {
  mark: Span;
  text: string;
  /** Names the agent that ran it, unless that is the lead. */
  agent: string;
  summary: string;
  time: string;
  outcomeStyle: Style;
  output: Detail;
  /** Folded, it shows no output, as befits a check that passed. */
  keepsToOneLine: boolean;
}

export interface Notice {
  level: 'info' | 'warning' | 'error';
  words: string;
  diff?: string;
}

export const FOLDED_LINES = 8;
const SENTENCE_END = /(?<=[.!?])\s+|\n/;
const NOTICES = { info: span('• ', THEME.muted), warning: span('⚠ ', THEME.attention), error: span('✗ ', THEME.bad) };

const moreLines = (count: number, which: string): Line => [muted(`… ${plural(count, `${which} line`)}`)];

function firstOf(lines: Line[], most: number, isExpanded: boolean): Line[] {
  return isExpanded || lines.length <= most + 1
    ? lines
    : [...lines.slice(0, most), moreLines(lines.length - most, 'more')];
}

export function userLines(text: string, width: number, isExpanded: boolean): Line[] {
  const lines = firstOf(paragraphs(text.trimEnd(), width - 2, bold()), FOLDED_LINES, isExpanded);
  return indent(lines, [span('› ', bold(THEME.accent))]);
}

/** Folded, it is one line: while it streams, its newest words. */
export function reasoningLines(reasoning: string, width: number, state: 'folded' | 'streaming' | 'expanded'): Line[] {
  if (!reasoning) return [];
  const style = THEME.muted | FLAGS.italic;
  if (state === 'expanded')
    return [[muted('▾ Reasoning')], ...indent(paragraphs(reasoning.trim(), width - 2, style), [blank(2)])];
  const words = state === 'streaming' ? reasoning.trimEnd().slice(-2000).split(SENTENCE_END).at(-1) : reasoning;
  return [clip([muted('▸ Reasoning  '), span(oneLine(words ?? ''), style)], width)];
}

export function commandText(command: string, width: number): Line[] {
  const lines = highlight(reveal(command), 'bash').flatMap((line) => wrap(restyle(line, verbatim), width - 2));
  return indent(lines, [span('$ ', bold(THEME.accent))]);
}

/** The command with its outcome at the right, then the end of its output. */
export function commandLines(command: Command, width: number, isExpanded: boolean): Line[] {
  const { mark, text, agent, summary, time, outcomeStyle } = command;
  const outcome = [oneLine(summary, Math.floor(width / 2)), time].filter(Boolean).join(' · ');
  const right = [muted(agent), span(outcome, outcomeStyle)];
  if (command.keepsToOneLine && !isExpanded)
    return [spread([mark, ...commandText(oneLine(text), Infinity).flat()], right, width)];
  const [first = [], ...rest] = firstOf(commandText(text, Math.max(12, width - widthOf(right) - 5)), 2, isExpanded);
  const output = detailLines(command.output, Math.max(10, width - 4));
  const hidden = isExpanded || output.length <= FOLDED_LINES + 1 ? 0 : output.length - FOLDED_LINES;
  const shown = hidden ? [moreLines(hidden, 'earlier'), ...output.slice(hidden)] : output;
  return [spread([mark, ...first], right, width), ...indent(rest, [blank(2)]), ...indent(shown, [blank(4)])];
}

export function noticeLines({ level, words, diff }: Notice, width: number): Line[] {
  const lines = paragraphs(words, width - 2, level === 'info' ? PLAIN : NOTICES[level].style);
  return indent([...lines, ...(diff ? diffLines(diff, width - 2) : [])], [NOTICES[level]]);
}
