import { once } from 'node:events';
import type { Link, Update } from '../../client/link.ts';
import { InputLines } from '../../report/input-lines.ts';
import { PlainViewer } from '../../report/plain.ts';
import { oneLine } from '../../text/sanitise.ts';

const say = (text: string): void => void process.stderr.write(`${text}\n`);

/** The session is not this viewer's, so the end of its input is no answer: the question waits for another's. */
class PatientInput extends InputLines {
  override async next(signal?: AbortSignal): Promise<string | undefined> {
    const line = await super.next(signal);
    if (line !== undefined || !signal || signal.aborted) return line;
    process.stderr.write('(waiting for a dashboard, or for "wilk tasks approve" or "deny")');
    await once(signal, 'abort');
    return undefined;
  }
}

/** Plain mode turns down at once the questions that are only for a dashboard, so it must not see them. */
function forFollower(link: Link): Link {
  const passes = (update: Update): boolean => {
    if (update.kind === 'reconnecting') say(oneLine(update.text));
    if (update.kind !== 'event' || update.event.type !== 'question') return true;
    return update.event.kind !== 'step' && update.event.kind !== 'limit';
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
