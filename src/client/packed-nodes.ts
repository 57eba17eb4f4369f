import { PackedList } from '../journal/packed-list.ts';
import { firstPosition } from '../text/binary-search.ts';
import type { NodeStore, TreeNode } from '../session/tree.ts';

type Fields = Record<string | symbol, unknown>;

/** Gives the function that swaps a node for one that holds only its links, and has its other fields in a packed list. */
function nodePacker(): (node: TreeNode) => TreeNode {
  const list = new PackedList<Fields>();

  class PackedNode {
    constructor(
      readonly parent: TreeNode | undefined,
      readonly children: TreeNode[],
      readonly index: number,
      readonly slot: number,
    ) {}
  }

  // A proxy for each node would be over half its size again. As their prototype, one serves them all.
  const otherFields: ProxyHandler<object> = {
    get: (_, name, { slot }: PackedNode) => list.at(slot)?.[name],
    set(_, name, value, { slot }: PackedNode) {
      const fields = list.at(slot) ?? {};
      fields[name] = value;
      list.set(slot, fields);
      return true;
    },
  };
  Object.setPrototypeOf(PackedNode.prototype, new Proxy({}, otherFields));

  return ({ parent, children, index, ...fields }) =>
    new PackedNode(parent, children, index, list.add(fields)) as unknown as TreeNode;
}

/**
 * The nodes of a replay or an export, in a fifth of the memory. A call's fields are read and written as ever, but a
 * spread of its node misses them.
 */
export class PackedNodes implements NodeStore {
  private readonly pack = nodePacker();
  private readonly nodes: TreeNode[] = [];
  /** The highest id up to each node. Ids are sequence numbers, so this is searched in place of a far larger map. */
  private readonly highestIds: number[] = [];
  /** Those whose ids are not rising numbers. */
  private readonly others = new Map<string, TreeNode>();

  add(plain: TreeNode): TreeNode {
    const node = plain.kind === 'tool_use' || plain.kind === 'operation' ? this.pack(plain) : plain;
    const highest = this.highestIds.at(-1) ?? 0;
    const isRising = /^[1-9]\d*$/.test(plain.id) && Number(plain.id) > highest;
    if (!isRising) this.others.set(plain.id, node);
    this.highestIds.push(isRising ? Number(plain.id) : highest);
    this.nodes.push(node);
    return node;
  }

  get(id: string): TreeNode | undefined {
    const { highestIds } = this;
    const number = Number(id);
    const position = firstPosition(highestIds, (highest) => highest >= number);
    return this.others.get(id) ?? (number > 0 && highestIds[position] === number ? this.nodes[position] : undefined);
  }

  values(): Iterable<TreeNode> {
    return this.nodes;
  }

  delete(): never {
    throw new Error('A tree that is shown forgets no node.');
  }
}
