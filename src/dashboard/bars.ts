import type { Hint } from '../../widgets/bindings.ts';
import { gauge } from '../../widgets/gauge.ts';
import { clip, joinLines, muted, span, spread, widthOf, type Line } from '../../widgets/text/line.ts';
import { THEME, bold } from '../../widgets/text/style.ts';
import type { View } from '../client/view.ts';
import type { Mode } from '../protocol/events.ts';
import { describeMode } from '../protocol/mode.ts';
import type { SessionState } from '../session/state.ts';
import { retryCountdown } from '../session/wording.ts';
import { formatCost, formatCount, plural } from '../text/format.ts';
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

/** The branch and the safety switches. For a run that has ended, how it was confined takes the switches' place. */
function switchesOf({ record: { branch }, unaskedBy }: SessionState, mode: Mode, isPast: boolean): Line[] {
  const isOff = [!mode.autoExecute, !mode.sandbox && !mode.confirm];
  const switches = describeMode(mode).map((word, at) => [isOff[at] ? span(word, THEME.attention) : muted(word)]);
  if (mode.confirm && !mode.sandbox && unaskedBy.size) {
    // Another agent can act without asking Wilk, so "confirm" would promise too much.
    const isOwn = unaskedBy.has(mode.agent ?? '');
    const who = isOwn ? '' : `${oneLine([...unaskedBy].join(', '), 20)} `;
    switches.splice(1, Number(isOwn), [span(`${who}doesn't always ask`, THEME.attention)]);
  }
  const place = branch ? `on ${oneLine(branch, 24)}` : isPast ? 'in place' : '';
  return [
    place ? [muted(isPast ? `ran ${place}` : place)] : [],
    mode.unattended ? [muted('unattended')] : [],
    ...switches.slice((isPast || branch) && mode.autoExecute ? 1 : 0),
  ];
}

/** When space is short, the least important parts are dropped first, and the safety switches last. */
export function header(
  state: SessionState,
  mode: Mode | undefined,
  { elapsed, isPast }: { elapsed: string; isPast: boolean },
  width: number,
): Line {
  const tokens = state.usage.input + state.usage.output;
  const name = mode?.agent ?? mode?.model ?? (mode?.connected ? 'model not chosen' : 'no model');
  const switches = mode ? switchesOf(state, mode, isPast) : [];
  const model = [span(oneLine(name.split('/').at(-1) ?? name, width >= 110 ? 36 : 20))];
  const [spent, time] = [tokens ? [muted(`${formatCount(tokens)} tok`)] : [], elapsed ? [muted(elapsed)] : []];
  const cost = state.usage.cost === undefined ? [] : [muted(formatCost(state.usage.cost))];
  const choices = [
    [model, ...switches, contextPart(state, 8), spent, cost, time],
    [model, ...switches, contextPart(state, 5), cost, time],
    [model, ...switches, contextPart(state, 5), cost],
    [model, ...switches, contextPart(state, 0), cost],
    [model, ...switches, cost],
    ...(state.record.branch ? [[...switches, cost]] : []),
    [model, ...switches],
  ].map((parts) => joinLines(parts, DOT));
  const right = choices.find((line) => widthOf(line) + TITLE_ROOM <= width) ?? joinLines(switches, DOT);
  const title = state.title ? [DOT, span(state.title, bold())] : [];
  return spread([span('wilk', bold(THEME.accent)), ...title], right, width);
}

/** The last hint is help, which stays when others must go. */
export function footer(hints: readonly Hint[], width: number): Line {
  const parts = hints.map(([keys, word]): Line => [span(keys, THEME.accent), muted(` ${word}`)]);
  const line = (): Line => joinLines(parts, span('  '));
  while (parts.length > 1 && widthOf(line()) > width) parts.splice(-2, 1);
  return line();
}

const MAX_QUEUED = 3;

/** Temporary lines just above the input: a lost link, a countdown, queued messages. */
export function statusLines({ state, outage }: View, now: number, width: number, hidesQuestion: boolean): Line[] {
  const lines: Line[] = outage ? [[span(`⚠ ${oneLine(outage)}`, THEME.attention)]] : [];
  const retry = [...state.live.replies.values()].find((reply) => reply.retry && reply.retry.at > now)?.retry;
  if (retry) {
    const wait = retryCountdown(retry, now);
    lines.push([span(`⚠ ${wait}`, THEME.attention), muted(` · ^C gives up · ${oneLine(retry.reason)}`)]);
  }
  if (state.queue.length > MAX_QUEUED) lines.push([muted(`… ${state.queue.length - MAX_QUEUED} more queued`)]);
  for (const { text, step } of state.queue.slice(-MAX_QUEUED)) {
    const label = state.isWorking ? `queued${step ? ` for ${step}` : ''}` : 'goes with your next message';
    lines.push([span(`${label} › `, THEME.active), span(oneLine(text))]);
  }
  if (state.questions.size > 1)
    lines.push([muted(`${plural(state.questions.size - 1, 'more question')} after this one`)]);
  if (hidesQuestion && state.question)
    lines.push([span('? A question is waiting. Esc goes back to it.', THEME.attention)]);
  return lines.map((line) => clip(line, width));
}
