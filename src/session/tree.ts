import type { Event, EventOf } from '../protocol/events.ts';
import type { NodeFacts, NodeSpec, NodeStatus } from '../protocol/nodes.ts';
import type { Stopwatch } from './waiting.ts';

export interface TreeNode extends NodeFacts, Stopwatch, Omit<NodeSpec, 'parent' | 'kind' | 'name' | 'isThrowaway'> {
  id: string;
  parent?: TreeNode;
  kind: NodeSpec['kind'] | 'task';
  name: string;
  status: NodeStatus;
  /** When it began to run; until then, when it appeared. */
  startTime: number;
  endTime?: number;
  children: TreeNode[];
  /** Its place among its siblings. */
  index: number;
  /** Goes up whenever a child appears or changes its status. */
  revision: number;
  /** How many of its children are uses of tools, those that have been removed too. */
  toolUses: number;
  /** What an agent or a turn has used. */
  tokens?: number;
  /** Where a viewer's archive has put the fields that it took. */
  archived?: Partial<Record<BulkField, number>>;
}

/** The fields of a node that can be of any size. */
export type BulkField = 'toolArgs' | 'result' | 'detail';

type Opening = Omit<NodeSpec, 'parent' | 'kind'> &
  Pick<TreeNode, 'id' | 'kind' | 'status'> & { parent?: string; time: number };

/** Most nodes never get a child, and share this. */
const NO_CHILDREN: TreeNode[] = [];

export function isBusy({ status }: { status: string }): boolean {
  return status === 'running' || status === 'waiting';
}

/** `name: ` for a node that belongs to an agent, where it is shown outside the tree. Otherwise empty. */
export function agentOf({ parent }: TreeNode): string {
  if (!parent) return '';
  return parent.kind === 'agent' ? `${parent.agent ?? parent.name}: ` : agentOf(parent);
}

/** The file that a call of a file tool is about. */
export function fileOf({ toolName, toolArgs }: TreeNode): string | undefined {
  const path = toolName?.startsWith('file_') ? (toolArgs as { path?: unknown } | undefined)?.path : undefined;
  return typeof path === 'string' ? path : undefined;
}

/** The node that an event, once folded, has ended. */
export function endedBy({ nodes }: Tree, event: Event): TreeNode | undefined {
  return event.type === 'node' && !isBusy(event) ? nodes.get(event.id) : undefined;
}

/** Drops the fields that can be large. */
export function dropBulk(node: TreeNode): void {
  for (const field of ['result', 'detail', 'toolArgs', 'answers'] as const) node[field] &&= undefined;
}

export function* nodesUnder(nodes: readonly TreeNode[]): Generator<TreeNode> {
  for (const node of nodes) {
    yield node;
    yield* nodesUnder(node.children);
  }
}

/** A tree's nodes by id, in the order in which they were opened. */
export interface NodeStore {
  /** Returns the node as it is stored, which may be another object. */
  add(node: TreeNode): TreeNode;
  get(id: string): TreeNode | undefined;
  values(): Iterable<TreeNode>;
  delete(id: string): void;
}

class NodeMap extends Map<string, TreeNode> implements NodeStore {
  add(node: TreeNode): TreeNode {
    this.set(node.id, node);
    return node;
  }
}

export class Tree {
  readonly roots: TreeNode[] = [];
  nodes: NodeStore = new NodeMap();
  /** Nodes that have not ended, so that finding them doesn't mean walking the session. */
  readonly unfinished = new Set<TreeNode>();

  open(opening: Opening): TreeNode {
    const { id, kind, name, status, time, agent, purpose, toolName, toolArgs, answers, taskId, stepId, jobId } =
      opening;
    // A parent that was lost with a damaged line must not take its children with it.
    const parent = opening.parent === undefined ? undefined : (this.nodes.get(opening.parent) ?? this.roots.at(-1));
    if (parent?.children === NO_CHILDREN) parent.children = [];
    const siblings = parent?.children ?? this.roots;
    // Field by field: with a spread, this is a sixth of the time that opening a long session takes.
    const node = this.nodes.add({
      id,
      kind,
      name,
      status,
      agent,
      purpose,
      toolName,
      toolArgs,
      answers,
      taskId,
      stepId,
      jobId,
      parent,
      startTime: time,
      children: NO_CHILDREN,
      index: siblings.length,
      revision: 0,
      toolUses: 0,
    });
    siblings.push(node);
    if (parent) parent.revision++;
    if (parent && node.toolName) parent.toolUses++;
    this.unfinished.add(node);
    return node;
  }

  move({ id, status, time, type: _type, seq: _seq, ...facts }: EventOf<'node'>): TreeNode | undefined {
    const node = this.nodes.get(id);
    if (!node) return undefined;
    // The time that a call spent waiting for its answer is not the time that it took.
    if (status === 'running' && node.kind === 'tool_use' && !node.toolUses) {
      node.startTime = time;
      node.waitedMs &&= 0;
    }
    Object.assign(node, facts, { status, endTime: isBusy({ status }) ? undefined : time });
    if (node.parent) node.parent.revision++;
    if (isBusy(node)) this.unfinished.add(node);
    else this.unfinished.delete(node);
    return node;
  }

  /** Its siblings' `index` is no longer their place afterwards, so this is not for a tree that is shown. */
  remove(node: TreeNode): void {
    const siblings = node.parent?.children ?? this.roots;
    siblings.splice(siblings.lastIndexOf(node), 1);
    this.nodes.delete(node.id);
  }
}

/**
 * Keeps a process that shows no tree from growing with its session: a call's node goes once it has ended. Call it after
 * whatever else reads that node. An agent's node stays for its share of the tokens, and a job's since it can be read again.
 */
export function forgetEndedNode(tree: Tree, event: Event): void {
  const node = endedBy(tree, event);
  if (!node || node.jobId !== undefined) return;
  if (node.kind === 'tool_use' || node.kind === 'operation') tree.remove(node);
  else dropBulk(node);
}
