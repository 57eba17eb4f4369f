import type { Link } from '../../client/link.ts';
import { LocalLink } from '../../client/local-link.ts';
import { serveLink, type RelayHello, type RelayLine } from '../../client/relay.ts';
import { findSession, newestSession } from '../../journal/catalogue.ts';
import { encodeLine } from '../../protocol/frames.ts';
import { WILK_VERSION } from '../../protocol/version.ts';
import { SessionState } from '../../session/state.ts';
import type { SessionSummary } from '../../session/summary.ts';
import { forgetEndedNode } from '../../session/tree.ts';
import { UsageError, messageOf } from '../../text/errors.ts';
import { attachedTo } from '../invocation.ts';
import { lazyBranchReader } from '../read-branch.ts';

let unsent = '';

/** Batches writes: one for each event would dominate the time to catch up. */
function print(line: RelayLine | RelayHello): void {
  if (!unsent) queueMicrotask(flush);
  unsent += encodeLine(line);
}

function flush(): void {
  process.stdout.write(unsent);
  unsent = '';
}

/** A command that ssh runs starts in the home folder, so here `last` is the newest in any folder. */
function find(name: string): SessionSummary {
  return (name === 'last' && newestSession()) || findSession(name, process.cwd());
}

/** The far end of `attach --host`: a link's updates on standard output, and its intents on standard input. */
export async function relay(name: string, after: number): Promise<void> {
  // A login script's output may lack its final newline.
  process.stdout.write('\n');
  let session: SessionSummary;
  try {
    session = find(name);
  } catch (error) {
    return print({ kind: 'wilk-relay', refusal: messageOf(error), usage: error instanceof UsageError });
  }
  print({ kind: 'wilk-relay', version: WILK_VERSION, id: session.id });
  const link = new LocalLink(attachedTo(session));
  const [state, readBranch] = [new SessionState(), lazyBranchReader()];
  // Reading a report must not start an engine.
  const send: Link['send'] = async (intent) =>
    intent.type === 'read_branch' ? { ok: true, branch: await readBranch(state) } : link.send(intent);
  try {
    await link.open((update) => {
      if (update.kind === 'event') {
        state.apply(update.event);
        forgetEndedNode(state.tree, update.event);
      }
      if (update.kind !== 'event' || update.event.seq > after) print(update);
    });
    await serveLink({ send }, process.stdin, print);
  } finally {
    link.close();
    process.stdin.destroy();
  }
}
