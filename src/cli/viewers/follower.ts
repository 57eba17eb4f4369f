import { once } from 'node:events';
import type { Link, Update } from '../../client/link.ts';
import { InputLines } from '../../report/input-lines.ts';
import { PlainViewer } from '../../report/plain.ts';
import { oneLine } from '../../text/sanitise.ts';

const WAITING = '(waiting for a dashboard, or for "wilk tasks approve" or "deny")';

const say = (text: string): void => void process.stderr.write(`${text}\n`);

/** The session is not this viewer's, so the end of its input is no answer: the question waits for another's. */
class PatientInput extends InputLines {
  override async next(signal?: AbortSignal): Promise<string | undefined> {
    const line = await super.next(signal);
    if (line !== undefined || !signal || signal.aborted) return line;
    process.stderr.write(WAITING);
    await once(signal, 'abort');
    return undefined;
  }
}

/** Plain mode turns down at once the questions that are only for a dashboard, so it must not see them. */
function forFollower(link: Link): Link {
  const open = new Set<string>();
  const passes = (update: Update): boolean => {
    if (update.kind === 'reconnecting') say(oneLine(update.text));
    const event = update.kind === 'event' ? update.event : undefined;
    if (event?.type === 'answer') open.delete(event.id);
    if (event?.type !== 'question' || (event.kind !== 'step' && event.kind !== 'limit')) return true;
    open.add(event.id);
    // Later, since a question from the past has its answer right behind it.
    setImmediate(() => open.has(event.id) && say(`${oneLine(`${event.subject} ${event.prompt}`)} ${WAITING}`));
    return false;
  };
  return {
    open: (onUpdate) => link.open((update) => passes(update) && onUpdate(update)),
    send: (intent) => link.send(intent),
    close: () => link.close(),
  };
}

/** `wilk attach` with no terminal: follows the turn to its end, and leaves the engine as it is. */
export async function follow(link: Link): Promise<void> {
  const input = new PatientInput(process.stdin);
  const viewer = new PlainViewer(forFollower(link), input, false);
  try {
    await viewer.open();
    process.exitCode = await viewer.work();
  } finally {
    link.close();
    input.end();
  }
}
