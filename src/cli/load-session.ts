import { Recorder } from '../engine/recorder.ts';
import { recover } from '../engine/recovery.ts';
import { findSession } from '../journal/catalogue.ts';
import { journalFile } from '../journal/folders.ts';
import { enginePid } from '../journal/lock.ts';
import type { EventList } from '../journal/event-list.ts';
import { StoredEvents } from '../journal/stored-events.ts';
import type { SessionState } from '../session/state.ts';
import { forgetEndedNode } from '../session/tree.ts';

/** Recovery needs only those of the calls that are still open. */
function forgetEndedCheckpoints({ checkpoints, tree }: SessionState): void {
  const open = checkpoints.filter((event) => event.type === 'checkpoint' && tree.nodes.get(event.node));
  checkpoints.splice(0, Infinity, ...open);
}

/**
 * A session as it stands. If its engine was killed, it ends as recovery would end it, though nothing is written.
 * `state` has no call that has ended, nor its checkpoint; `Archive.of(events)` gives the whole tree.
 */
export async function loadSession(name: string): Promise<{ events: EventList; state: SessionState }> {
  const { id } = findSession(name, process.cwd());
  const hasEngine = (await enginePid(id)) !== undefined;
  const recorder = new Recorder();
  const { state } = recorder;
  // Not `recorder.fold`, which would also keep the whole conversation.
  const events = new StoredEvents(journalFile(id), (event) => {
    recorder.latest = event;
    state.apply(event);
    forgetEndedNode(state.tree, event);
    forgetEndedCheckpoints(state);
  });
  if (events.damageReport) process.stderr.write(`${events.damageReport}\n`);
  recorder.onEvent((event) => events.appended.push(event));
  if (!hasEngine) recover(recorder);
  return { events, state };
}
