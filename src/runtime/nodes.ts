import { setMaxListeners } from 'node:events';
import type { NodeMove } from '../../machines/node.ts';
import type { NodeFacts, NodeSpec } from '../protocol/nodes.ts';
import { perSession, type NodeContext, type WorkContext, type Session } from './context.ts';
import { INTERRUPTED, outcomeOfError, type Outcome } from './outcome.ts';

const ENDINGS = {
  completed: 'COMPLETE',
  failed: 'FAIL',
  skipped: 'SKIP',
  interrupted: 'INTERRUPT',
  unknown: 'LOSE',
} as const;
const NOT_BEGUN: Outcome = { ...INTERRUPTED, result: 'The user interrupted before this began, so it was not done.' };

const controllersOf = perSession(() => new Map<string, AbortController>());

/** Ends one node's work and lets the rest go on. False if that node has none. */
export function interruptNode(session: Session, node: string): boolean {
  controllersOf(session).get(node)?.abort();
  return controllersOf(session).has(node);
}

function nodeContextFor(context: WorkContext, node: string, signal: AbortSignal): NodeContext {
  const { session, asker } = context;
  const status = (): string | undefined => session.state.tree.nodes.get(node)?.status;
  const move = (to: NodeMove, facts?: NodeFacts): void =>
    void session.commit({ type: 'move_node', id: node, move: to, ...facts });
  const start = (facts?: NodeFacts): void => {
    if (status() !== 'running') move('START', facts);
  };
  return {
    ...context,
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

/** Gives some work a node in the tree, and ends that node however the work ends. The node is `pending` until `start`. */
export async function runNode(
  context: WorkContext,
  spec: Omit<NodeSpec, 'parent'>,
  work: (context: NodeContext) => Promise<Outcome>,
): Promise<Outcome> {
  const { session, parent, stepId } = context;
  const id = String(session.commit({ type: 'open_node', parent, stepId, ...spec }).seq);
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const follow = (): void => controller.abort();
  if (context.signal.aborted) follow();
  context.signal.addEventListener('abort', follow);
  controllersOf(session).set(id, controller);
  const inner = nodeContextFor(context, id, controller.signal);
  let outcome: Outcome;
  try {
    outcome = inner.signal.aborted ? NOT_BEGUN : await work(inner);
  } catch (error) {
    outcome = outcomeOfError(inner.signal, error);
  }
  context.signal.removeEventListener('abort', follow);
  controllersOf(session).delete(id);

  const { status = 'completed', ...facts } = outcome;
  if (status === 'completed' && session.state.tree.nodes.get(id)?.status === 'waiting') inner.start();
  const progress = session.state.live.gauges.get(id);
  session.commit({ type: 'move_node', id, move: ENDINGS[status], progress, ...facts });
  return { ...outcome, status };
}
