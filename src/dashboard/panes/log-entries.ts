import { diffLines, highlight } from '../../../widgets/text/code.ts';
import { blank, clip, muted, restyle, span, spread, widthOf, type Line } from '../../../widgets/text/line.ts';
import { FLAGS, PLAIN, THEME, bold, verbatim } from '../../../widgets/text/style.ts';
import { indent, paragraphs, wrap } from '../../../widgets/text/wrap.ts';
import { MARK_STYLES } from '../../report/mark-styles.ts';
import { headlineLines, sectionLines } from '../../report/terminal.ts';
import type { ReportOutline } from '../../report/outline.ts';
import { agentOf, type TreeNode } from '../../session/tree.ts';
import { nodeStatusOf, type RecordedTurn } from '../../session/turn.ts';
import {
  closingFields,
  closingMark,
  doubtOf,
  earlierFilesOf,
  isPassedCheck,
  splitNotice,
} from '../../session/wording.ts';
import { plural } from '../../text/format.ts';
import { oneLine, reveal } from '../../text/sanitise.ts';
import { DOT } from '../bars.ts';
import { STATUS_STYLES, outcomeStyle, statusMark } from '../marks.ts';

export const FOLDED_LINES = 8;
const REPORT_LINES = 6;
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
export function commandLines(node: TreeNode, output: Line[], time: string, width: number, isExpanded: boolean): Line[] {
  const text = node.command ?? node.name;
  const summary = node.summary ?? earlierFilesOf(node).toLowerCase();
  const outcome = [oneLine(summary, Math.floor(width / 2)), time].filter(Boolean).join(' · ');
  const right = [muted(agentOf(node)), span(outcome, outcomeStyle(node.status))];
  const command = commandText(text, Math.max(12, width - widthOf(right) - 5));
  if (isPassedCheck(node) && !isExpanded)
    return [spread([statusMark(node.status), ...commandText(oneLine(text), Infinity).flat()], right, width)];
  const [first = [], ...rest] = firstOf(command, 2, isExpanded);
  const hidden = isExpanded || output.length <= FOLDED_LINES + 1 ? 0 : output.length - FOLDED_LINES;
  const shown = hidden ? [moreLines(hidden, 'earlier'), ...output.slice(hidden)] : output;
  return [
    spread([statusMark(node.status), ...first], right, width),
    ...indent(rest, [blank(2)]),
    ...indent(shown, [blank(4)]),
  ];
}

export function noticeLines(level: keyof typeof NOTICES, text: string, width: number): Line[] {
  const { words, diff } = splitNotice(text.trimEnd());
  const lines = paragraphs(words, width - 2, level === 'info' ? PLAIN : NOTICES[level].style);
  return indent([...lines, ...(diff ? diffLines(diff, width - 2) : [])], [NOTICES[level]]);
}

export function reportLines(outline: ReportOutline, width: number, isWhole: boolean): Line[] {
  const steps = isWhole ? sectionLines(outline, width, REPORT_LINES, '^E shows all') : [];
  return [...headlineLines({ ...outline, ending: '' }, width), ...steps];
}

export function closingLines(turn: RecordedTurn, width: number): Line[] {
  const doubt = doubtOf(turn);
  const style = doubt ? MARK_STYLES[doubt] : STATUS_STYLES[turn.status];
  const mark = span(`${closingMark(turn)} `, style);
  const room = width - mark.text.length;
  const { outcome, failed, broken, testsChanged, open, ...others } = closingFields(turn);
  const parts = [
    ...[failed, broken].map((text) => span(text, THEME.bad)),
    ...[testsChanged, open].map((text) => span(text, THEME.attention)),
    ...Object.values(others).map(muted),
  ];
  const line = [span(outcome, bold(style)), ...parts.flatMap((part) => (part.text ? [DOT, part] : []))];
  return indent([...wrap(line, room), ...(turn.reason ? paragraphs(turn.reason, room, style) : [])], [mark]);
}

export function welcome(hasModel: boolean, width: number): Line[] {
  const examples = [
    ['fix the failing test', hasModel ? 'ask the agent' : 'ask the agent; the first message sets up a model'],
    ['@code-analyzer audit src', 'give it to a named agent'],
    ['run: git status', 'run a command of your own'],
    ['/', 'see the commands; ? shows the keys'],
  ];
  return [
    [span('Type what you want done, and press Enter.', bold())],
    [],
    ...examples.map(([typed = '', does = '']) =>
      clip([span(`  ${typed.padEnd(27)}`, THEME.active), muted(does)], width),
    ),
  ];
}
