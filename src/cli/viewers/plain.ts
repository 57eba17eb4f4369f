import { once } from 'node:events';
import type { Link, Update } from '../../client/link.ts';
import { LocalLink, type LocalSession } from '../../client/local-link.ts';
import type { Intent } from '../../protocol/intents.ts';
import { modeOf, withSwitches } from '../../protocol/mode.ts';
import { Chat, type ChatHost } from '../../plain/chat.ts';
import { InputLines } from '../../plain/input-lines.ts';
import { sessionLine } from '../../plain/json-lines.ts';
import { PlainViewer, type PlainFormat } from '../../plain/viewer.ts';
import type { SessionState } from '../../session/state.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { SessionFlags } from '../flags.ts';
import { lazyBranchReader } from '../read-branch.ts';
import { onLostOutput, printError } from '../stdio.ts';

interface PlainOptions extends PlainFormat {
  intent?: Intent;
  usedStdin?: boolean;
  flags?: SessionFlags;
}

export async function showPlain(
  first: LocalSession,
  { intent, usedStdin, flags = {}, ...given }: PlainOptions,
): Promise<SessionState> {
  const format = { ...given, readBranch: lazyBranchReader() };
  const input = new InputLines(usedStdin ? undefined : process.stdin);
  let session = first;
  let link = new LocalLink(session);
  let viewer = new PlainViewer(link, input, format);
  let ending: Promise<void> | undefined;
  const end = (): Promise<void> =>
    (ending ??= link.send({ type: 'stop', onlyIfAlone: true }).then(() => viewer.finish()));
  const endWith = (code: number): void => void end().then(() => process.exit(code));

  process.on('SIGINT', () => {
    if (input.isLent) return;
    if (viewer.view.state.isWorking) void link.send({ type: 'interrupt' });
    else endWith(130);
  });
  // SIGTERM or a closed pipe stops the work too. A lost terminal leaves it running.
  process.on('SIGTERM', () => endWith(143));
  if (!process.stdout.isTTY) onLostOutput(endWith);
  try {
    for (;;) {
      await viewer.open();
      if (format.json) process.stdout.write(`${JSON.stringify(sessionLine(session.id))}\n`);
      const chat = intent ? undefined : new Chat(viewer, link, input, chatHostFor(session));
      process.exitCode = await (chat ? chat.run() : viewer.work(intent));
      if (!chat?.next) break;
      await link.send({ type: 'stop', onlyIfAlone: true });
      link.close();
      ({ session } = await (await import('../next-session.ts')).sessionAfter(session, chat.next, flags));
      link = new LocalLink(session);
      viewer = new PlainViewer(link, input, format);
    }
    await end();
    return viewer.view.state;
  } finally {
    link.close();
    input.end();
  }
}

function chatHostFor(session: LocalSession): ChatHost {
  const invocation = session.invocation();
  return {
    cwd: session.cwd,
    firstMode: modeOf({ ...invocation, settings: withSwitches(invocation.settings, session.switches) }),
    exportTo: async (file) => (await import('../commands/tasks-export.ts')).exportOpenSession(session, file),
  };
}

const WAITING = '(waiting for a dashboard, or for "wilk tasks approve" or "deny")';

/** A follower doesn't own the session, so at the end of its input a question stays open for another viewer. */
class FollowerInput extends InputLines {
  override async next(signal?: AbortSignal): Promise<string | undefined> {
    const line = await super.next(signal);
    if (line !== undefined || !signal || signal.aborted) return line;
    process.stderr.write(WAITING);
    await once(signal, 'abort');
    return undefined;
  }
}

/** Hides the dashboard-only questions, which plain mode would otherwise decline at once. */
function forFollower(link: Link): Link {
  const open = new Set<string>();
  const passes = (update: Update): boolean => {
    if (update.kind === 'reconnecting') printError(oneLine(update.text));
    const event = update.kind === 'event' ? update.event : undefined;
    if (event?.type === 'answer') open.delete(event.id);
    if (event?.type !== 'question' || (event.kind !== 'step' && event.kind !== 'limit')) return true;
    open.add(event.id);
    // Deferred, since a question replayed from the journal may be followed at once by its answer.
    setImmediate(() => open.has(event.id) && printError(`${oneLine(`${event.subject} ${event.prompt}`)} ${WAITING}`));
    return false;
  };
  return {
    open: (onUpdate) => link.open((update) => passes(update) && onUpdate(update)),
    send: (intent) => link.send(intent),
    close: () => link.close(),
  };
}

/** `wilk attach` with no terminal: follows the turn to its end, and leaves the engine as it is. */
export async function follow(link: Link, readBranch = lazyBranchReader()): Promise<void> {
  const input = new FollowerInput(process.stdin);
  const viewer = new PlainViewer(forFollower(link), input, { readBranch });
  try {
    await viewer.open();
    process.exitCode = await viewer.work();
  } finally {
    link.close();
    input.end();
  }
}
