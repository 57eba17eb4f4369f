import { createHash, type Hash } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Location } from '../../workspace/location.ts';
import { perSession, type NodeContext, type Session, type WorkContext } from '../../runtime/context.ts';

export const newDigest = (): Hash => createHash('sha256');

// On disk as well, since the conversation outlives the engine, and users edit files between turns.
const logOf = (session: Session): string => join(session.folder, 'seen-files');

/** The digest of each file, as each agent last read or wrote it. */
const digestsOf = perSession((session) => {
  const log = existsSync(logOf(session)) ? readFileSync(logOf(session), 'utf8') : '';
  return new Map([...log.matchAll(/^(.+) (\w{64})$/gm)].map(([, key, digest]) => [key, digest]));
});

/** `edited` is a file that the agent has edited without having read all that was in it. */
type Knowledge = 'read' | 'edited';

function keyFor({ conversation }: NodeContext, file: Location, how: Knowledge): string {
  return JSON.stringify([conversation, file.real, ...(how === 'read' ? [] : [how])]);
}

const newlySeenOf = perSession(() => new Map<string, string[]>());

/** The files that an agent has read or written since the last call. */
export function takeSeenPaths({ session, conversation }: WorkContext): string[] {
  const paths = newlySeenOf(session).get(conversation) ?? [];
  newlySeenOf(session).delete(conversation);
  return paths;
}

export function noteSeen(context: NodeContext, file: Location, content: Hash, how: Knowledge = 'read'): void {
  newlySeenOf(context.session).set(context.conversation, [...takeSeenPaths(context), file.real]);
  const [digests, key, digest] = [digestsOf(context.session), keyFor(context, file, how), content.digest('hex')];
  if (digests.get(key) !== digest) appendFileSync(logOf(context.session), `${key} ${digest}\n`);
  digests.set(key, digest);
}

/** False for a file that this agent never read. */
export function hasChangedSinceSeen(context: NodeContext, file: Location, text: string): boolean {
  const seen = digestsOf(context.session).get(keyFor(context, file, 'read'));
  return seen !== undefined && seen !== newDigest().update(text).digest('hex');
}

/** Whether the last to change the file was this agent or a command, such as its formatter, and not the user. */
export function isOwnChange(context: NodeContext, file: Location, text: string): boolean {
  const { session, workspace } = context;
  if (digestsOf(session).get(keyFor(context, file, 'edited')) === newDigest().update(text).digest('hex')) return true;
  const last = session.state.checkpoints.findLast(
    (event) =>
      event.type === 'checkpoint' &&
      event.workspace === workspace.id &&
      event.revisions.some(({ path }) => path === file.path),
  );
  return last?.type === 'checkpoint' && !last.isSingleFile && Math.floor(statSync(file.real).ctimeMs) <= last.time;
}
