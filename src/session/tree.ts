import type { EventOf } from '../protocol/events.ts';
import type { NodeFacts, NodeSpec, NodeStatus } from '../protocol/nodes.ts';

export interface TreeNode extends NodeFacts, Omit<NodeSpec, 'parent' | 'kind' | 'name'> {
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
  /** What an agent or a turn has used. */
  tokens?: number;
}

type Opening = Omit<TreeNode, 'children' | 'index' | 'parent' | 'revision'>;

export function isBusy({ status }: { status: string }): boolean {
  return status === 'running' || status === 'waiting';
}

/** `name: ` for a row that belongs to an agent, where it is shown outside the tree. Otherwise empty. */
export function agentOf({ parent }: TreeNode): string {
  if (!parent) return '';
  return parent.kind === 'agent' ? `${parent.name.replace(/^Agent\((.*)\)$/, '$1')}: ` : agentOf(parent);
}

export class Tree {
  readonly roots: TreeNode[] = [];
  readonly nodes = new Map<string, TreeNode>();
  /** Rows that have not ended, so that finding them doesn't mean walking the session. */
  readonly unfinished = new Set<TreeNode>();

  open(opening: Opening, parentId?: string): TreeNode {
    // A parent that was lost with a damaged line must not take its children with it.
    const parent = parentId === undefined ? undefined : (this.nodes.get(parentId) ?? this.roots.at(-1));
    const siblings = parent?.children ?? this.roots;
    const node: TreeNode = { ...opening, parent, children: [], index: siblings.length, revision: 0 };
    siblings.push(node);
    if (parent) parent.revision++;
    this.nodes.set(node.id, node);
    this.unfinished.add(node);
    return node;
  }

  move({ id, status, time, type: _type, seq: _seq, ...facts }: EventOf<'node'>): TreeNode | undefined {
    const node = this.nodes.get(id);
    if (!node) return undefined;
    // The time that a call spent waiting for its answer is not the time that it took.
    if (status === 'running' && node.kind === 'tool_use' && !node.children.length) node.startTime = time;
    Object.assign(node, facts, { status, endTime: isBusy({ status }) ? undefined : time });
    if (node.parent) node.parent.revision++;
    if (isBusy(node)) this.unfinished.add(node);
    else this.unfinished.delete(node);
    return node;
  }
}
