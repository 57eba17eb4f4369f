import { clip, muted, span, type Line } from '../../widgets/text/line.ts';
import { THEME } from '../../widgets/text/style.ts';
import type { View } from '../client/view.ts';
import { MAIN } from '../protocol/conversations.ts';
import { retryCountdown } from '../session/wording.ts';
import { plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';

const MOST_QUEUED = 3;

/** What stands just above the input while it lasts: a lost link, a countdown, queued messages. */
export function statusLines({ state, outage }: View, now: number, width: number, hidesQuestion: boolean): Line[] {
  const lines: Line[] = outage ? [[span(`⚠ ${oneLine(outage)}`, THEME.attention)]] : [];
  const retry = (state.live.replies.get(MAIN) ?? state.live.replies.values().next().value)?.retry;
  if (retry && retry.at > now) {
    const wait = retryCountdown(retry, now);
    lines.push([span(`⚠ ${wait}`, THEME.attention), muted(` · ^C gives up · ${oneLine(retry.reason)}`)]);
  }
  if (state.queue.length > MOST_QUEUED) lines.push([muted(`… ${state.queue.length - MOST_QUEUED} more queued`)]);
  for (const { text } of state.queue.slice(-MOST_QUEUED))
    lines.push([
      span(state.isWorking ? 'queued › ' : 'goes with your next message › ', THEME.active),
      span(oneLine(text)),
    ]);
  if (state.questions.size > 1)
    lines.push([muted(`${plural(state.questions.size - 1, 'more question')} after this one`)]);
  if (hidesQuestion && state.question)
    lines.push([span('? A question is waiting. Esc goes back to it.', THEME.attention)]);
  return lines.map((line) => clip(line, width));
}
