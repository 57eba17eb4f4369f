// The commands that act on a session as a whole: /new, /resume, /rewind, /export and /copy.
import { muted, span, type Line } from '../../../widgets/text/line.ts';
import { REWIND_QUESTION, messagesBack, rewindScopeOf } from '../../session/rewind.ts';
import { plural } from '../../text/format.ts';
import type { Controls } from '../controls.ts';
import { pick } from '../input/dialogs.ts';

export function requireLocal({ isLocal }: Controls, what: string): void {
  if (!isLocal) throw new Error(`This session is on another machine, so ${what} there.`);
}

export function startNew(controls: Controls): void {
  requireLocal(controls, 'start another');
  controls.leave({});
}

export async function resume(controls: Controls, name: string): Promise<void> {
  requireLocal(controls, 'resume another');
  const id = name
    ? (await import('../../journal/catalogue.ts')).findSession(name, controls.cwd).id
    : await (
        await import('../session-picker.ts')
      ).pickSession(controls.screen, controls.cwd, controls.screen.view.state.id);
  if (id) controls.leave({ resume: id });
}

async function pickMessage(controls: Controls): Promise<number | undefined> {
  const messages = (await controls.request({ type: 'list_messages' }))?.items;
  if (!messages) return undefined;
  if (!messages.length) throw new Error('There is no message to go back to.');
  const describe = (back: number): Line => [muted(`${String(back).padStart(2)}  `), span(messages[back - 1] ?? '')];
  const numbers = messages.map((_, index) => index + 1);
  return pick(controls.screen.dialogs, 'Go back to before which message?', numbers, describe, 'preview');
}

export async function rewindSession(controls: Controls, argument: string): Promise<void> {
  const back = argument ? messagesBack(argument) : await pickMessage(controls);
  const preview = back && (await controls.request({ type: 'rewind', back }));
  if (!preview) return;
  const take = rewindScopeOf(await controls.questions.ask({ ...REWIND_QUESTION, subject: preview.text ?? '' }));
  const done = take && (await controls.request({ type: 'rewind', back, take, previewed: preview.previewed }));
  if (done?.draft) controls.composer.restore(done.draft);
}

export function copyReply({ screen }: Controls): void {
  const reply = screen.view.transcript.entries.findLast((entry) => entry.kind === 'reply' && entry.text.trim());
  if (reply?.kind !== 'reply') throw new Error('There is no reply to copy yet.');
  screen.loop.copy(reply.text);
  screen.flash = `Sent the last reply, ${plural(reply.text.split('\n').length, 'line')}, to the terminal's clipboard.`;
}

export async function exportFromDashboard(controls: Controls, file: string): Promise<void> {
  requireLocal(controls, 'run "wilk tasks export"');
  const text = await controls.exportTo?.(file);
  if (text) controls.screen.take({ kind: 'notice', level: 'info', text });
}
