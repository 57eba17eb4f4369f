// What the log says in Wilk's own words: the welcome, a run's short report, and a turn's closing line.
import { clip, muted, span, type Line } from '../../../widgets/text/line.ts';
import { THEME, bold } from '../../../widgets/text/style.ts';
import { indent, paragraphs, wrap } from '../../../widgets/text/wrap.ts';
import { MARK_STYLES } from '../../report/mark-styles.ts';
import type { ReportOutline } from '../../report/outline.ts';
import { headlineLines, sectionLines } from '../../report/terminal.ts';
import type { RecordedTurn } from '../../session/turn.ts';
import { closingFields, closingMark, doubtOf } from '../../session/wording.ts';
import { DOT } from '../bars.ts';
import { STATUS_STYLES } from '../marks.ts';

const REPORT_LINES = 6;

export function reportLines(outline: ReportOutline, width: number, isWhole: boolean): Line[] {
  const steps = isWhole ? sectionLines(outline, width, REPORT_LINES, '^E shows all') : [];
  return [...headlineLines({ ...outline, ending: '' }, width), ...steps];
}

export function closingLines(turn: RecordedTurn, width: number): Line[] {
  const doubt = doubtOf(turn);
  const style = doubt ? MARK_STYLES[doubt] : STATUS_STYLES[turn.status];
  const mark = span(`${closingMark(turn)} `, style);
  const room = width - mark.text.length;
  const { outcome, failed, broken, testsChanged, doubted, open, ...others } = closingFields(turn);
  const parts = [
    ...[failed, broken].map((text) => span(text, THEME.bad)),
    ...[testsChanged, doubted, open].map((text) => span(text, THEME.attention)),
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
