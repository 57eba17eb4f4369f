import { span, type Span } from '../../widgets/text/line.ts';
import { THEME, bold, type Style } from '../../widgets/text/style.ts';
import { STEP_MARKS, isQuestioned, type StepMark } from '../session/step-marks.ts';

export const MARK_STYLES: Record<StepMark, Style> = {
  turned: bold(THEME.good),
  ran: bold(THEME.good),
  passed: THEME.good,
  unchecked: THEME.good,
  tests_changed: bold(THEME.attention),
  doubted: bold(THEME.attention),
  broken: bold(THEME.bad),
  failed: THEME.bad,
  blocked: THEME.muted,
  working: THEME.active,
  todo: THEME.muted,
  skipped: THEME.muted,
};

/** Three cells. */
export function markSpan(mark: StepMark): Span {
  return span(STEP_MARKS[mark].symbol.padEnd(3), MARK_STYLES[mark]);
}

/** For the words beside a mark, which stand out only if something is wrong. */
export function noteStyle(mark: StepMark): Style {
  if (isQuestioned(mark)) return THEME.attention;
  return mark === 'broken' || mark === 'failed' ? THEME.bad : THEME.muted;
}
