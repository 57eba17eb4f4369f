import { spawn } from 'node:child_process';
import { pathOutside } from '../files/paths.ts';
import { closingParts } from '../session/wording.ts';
import { describeDone } from '../session/step-marks.ts';
import { isBusy } from '../session/tree.ts';
import { oneLine } from '../text/sanitise.ts';
import type { Session } from '../runtime/context.ts';
import type { Viewers } from './viewers.ts';

function notify(session: Session, status: string, text: string): void {
  const { settings, env } = session.invocation;
  const command = settings['notify.command'];
  if (!command) return;
  // The text is the model's, so it travels in the environment and is never part of what the shell parses.
  const facts = {
    WILK_STATUS: status,
    WILK_TEXT: oneLine(text),
    WILK_TITLE: session.state.title,
    WILK_SESSION: session.id,
    WILK_CWD: session.project.root,
  };
  const complain = (why: string): void =>
    void session.commit({ type: 'notice', level: 'warning', text: `notify.command ${why}. Try it in a shell.` });
  // It runs outside the sandbox, so its program must not be one that a worker put in the project.
  const PATH = pathOutside(session.project.root, env.PATH);
  spawn(command, { shell: true, env: { ...env, ...facts, PATH }, detached: true, stdio: 'ignore' })
    .on('error', ({ message }) => complain(`could not start (${message})`))
    .on('exit', (code) => code && complain(`exited with ${code}`))
    .unref();
}

/** Runs `notify.command` when a question waits or the work ends, and nobody is there to see it. */
export function notifyWhenUnwatched(session: Session, viewers: Viewers): void {
  const { state } = session;
  let toldOf: string | undefined;
  const tellQuestion = (): void => {
    const { question } = state;
    if (!question || question.id === toldOf || viewers.isWatched) return;
    toldOf = question.id;
    const { asker, prompt, subject, warnings = [] } = question;
    // The text is clipped, so a long command must not push its warning out.
    const parts = [asker && `${asker} asks:`, prompt, ...warnings.map((warning) => `⚠ ${warning}:`), subject];
    notify(session, 'waiting', parts.filter(Boolean).join(' '));
  };
  const tellEnding = async (): Promise<void> => {
    const { turn, queue } = state;
    // Whoever interrupted it knows, and a queued message starts the next turn.
    if (!turn || turn.status === 'interrupted' || queue.length || viewers.isWatched) return;
    const report = state.isRunTurn && state.record.branch ? await import('../report/outline.ts') : undefined;
    const outline = report?.reportOutlineOf(state);
    const ending = [closingParts(turn)[0], describeDone(turn.marks ?? {}), turn.reason ?? turn.reply]
      .filter(Boolean)
      .join(': ');
    notify(session, turn.status, (outline && report?.firstLineOf(outline)) ?? ending);
  };

  // A question may have appeared on a screen whose link was already dead.
  viewers.onLeave(tellQuestion);
  session.onEvent((event) => {
    if (event.type === 'question' || event.type === 'answer') setImmediate(tellQuestion);
    if (event.type === 'turn' && !isBusy(event)) void tellEnding();
  });
}
