import { setMaxListeners } from 'node:events';
import type { NodeMove } from '../../machines/node.ts';
import type { NodeFacts, NodeSpec } from '../protocol/nodes.ts';
import { messageOf } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';
import { perSession, type Call, type Place, type Session } from './context.ts';
import type { Outcome } from './tool.ts';

const ENDINGS = { completed: 'COMPLETE', failed: 'FAIL', skipped: 'SKIP', interrupted: 'INTERRUPT' } as const;
const INTERRUPTED: Outcome = { status: 'interrupted', summary: 'Interrupted', result: 'The user interrupted this.' };
const NOT_BEGUN: Outcome = { ...INTERRUPTED, result: 'The user interrupted before this began, so it was not done.' };

const controllersOf = perSession(() => new Map<string, AbortController>());

/** Ends one row's work and lets the rest go on. False if that row has none. */
export function interruptRow(session: Session, node: string): boolean {
  controllersOf(session).get(node)?.abort();
  return controllersOf(session).has(node);
}

/** Whatever interrupted work throws, it was interrupted. */
export function outcomeOfError(signal: AbortSignal, error: unknown): Outcome {
  const result = messageOf(error);
  return signal.aborted ? INTERRUPTED : { status: 'failed', summary: oneLine(result), result };
}

function callFor(place: Place, node: string, signal: AbortSignal): Call {
  const { session, asker } = place;
  const status = (): string | undefined => session.state.tree.nodes.get(node)?.status;
  const move = (to: NodeMove, facts?: NodeFacts): void =>
    void session.commit({ type: 'move_node', id: node, move: to, ...facts });
  const start = (facts?: NodeFacts): void => {
    if (status() !== 'running') move('START', facts);
  };
  return {
    ...place,
    node,
    parent: node,
    signal,
    start,
    async confirm(request) {
      signal.throwIfAborted();
      const wasRunning = status() === 'running';
      if (request.ruling === 'ask' && status() !== 'waiting') move('ASK');
      const verdict = await session.confirm({ ...request, node, asker }, signal);
      signal.throwIfAborted();
      if (wasRunning) start();
      return verdict;
    },
    progress: (progress) => session.live({ type: 'progress', node, progress }),
  };
}

/** Gives some work a row in the tree, and ends that row however the work ends. The row is `pending` until `start`. */
export async function runRow(
  place: Place,
  spec: Omit<NodeSpec, 'parent'>,
  work: (call: Call) => Promise<Outcome>,
): Promise<Outcome> {
  const { session, parent, stepId } = place;
  const id = String(session.commit({ type: 'open_node', parent, stepId, ...spec }).seq);
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const follow = (): void => controller.abort();
  if (place.signal.aborted) follow();
  place.signal.addEventListener('abort', follow);
  controllersOf(session).set(id, controller);
  const call = callFor(place, id, controller.signal);

  let outcome: Outcome;
  try {
    outcome = call.signal.aborted ? NOT_BEGUN : await work(call);
  } catch (error) {
    outcome = outcomeOfError(call.signal, error);
  }
  place.signal.removeEventListener('abort', follow);
  controllersOf(session).delete(id);

  const { status = 'completed', ...facts } = outcome;
  if (status === 'completed' && session.state.tree.nodes.get(id)?.status === 'waiting') call.start();
  session.commit({
    type: 'move_node',
    id,
    move: ENDINGS[status],
    progress: session.state.flight.gauges.get(id),
    ...facts,
  });
  return { ...outcome, status };
}
