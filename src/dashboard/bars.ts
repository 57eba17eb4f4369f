import type { Hint } from '../../widgets/bindings.ts';
import { gauge } from '../../widgets/gauge.ts';
import { joinLines, muted, span, spread, widthOf, type Line } from '../../widgets/text/line.ts';
import { THEME, bold } from '../../widgets/text/style.ts';
import type { Mode } from '../protocol/events.ts';
import { describeMode } from '../protocol/mode.ts';
import type { SessionState } from '../session/state.ts';
import { formatCount } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';

export const DOT = muted(' · ');
const TITLE_ROOM = 22;

function contextPart({ context }: SessionState, gaugeWidth: number): Line {
  if (!context) return [];
  if (!context.window) return [muted(`ctx ${formatCount(context.tokens)}`)];
  const used = Math.min(1, context.tokens / context.window);
  const bar = gaugeWidth ? [...gauge(used, gaugeWidth, used > 0.7 ? THEME.attention : THEME.active), muted(' ')] : [];
  return [muted('ctx '), ...bar, muted(`${Math.round(used * 100)}%`)];
}

/** What doesn't fit goes from the least important end, and the safety switches go last. */
export function header(state: SessionState, mode: Mode | undefined, elapsed: string, width: number): Line {
  const tokens = state.usage.input + state.usage.output;
  const name = mode?.model ?? (mode?.connected ? 'model not chosen' : 'no model');
  const switches = (mode ? describeMode(mode) : []).map((word) => [
    span(word, word.startsWith('no ') ? THEME.attention : THEME.muted),
  ]);
  const model = [span(oneLine(name.split('/').at(-1) ?? name, width >= 110 ? 36 : 20))];
  const [spent, time] = [tokens ? [muted(`${formatCount(tokens)} tok`)] : [], elapsed ? [muted(elapsed)] : []];
  const choices = [
    [model, ...switches, contextPart(state, 8), spent, time],
    [model, ...switches, contextPart(state, 5), time],
    [model, ...switches, contextPart(state, 5)],
    [model, ...switches, contextPart(state, 0)],
    [model, ...switches],
  ].map((parts) => joinLines(parts, DOT));
  const right = choices.find((line) => widthOf(line) + TITLE_ROOM <= width) ?? joinLines(switches, DOT);
  return spread(
    joinLines([[span('wilk', bold(THEME.accent))], state.title ? [span(state.title, bold())] : []], DOT),
    right,
    width,
  );
}

/** The last hint is help, which stays when others must go. */
export function footer(hints: readonly Hint[], width: number): Line {
  const parts = hints.map(([keys, word]): Line => [span(keys, THEME.accent), muted(` ${word}`)]);
  const line = (): Line => joinLines(parts, span('  '));
  while (parts.length > 1 && widthOf(line()) > width) parts.splice(-2, 1);
  return line();
}
