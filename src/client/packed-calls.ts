import { PackedList } from '../journal/packed-list.ts';
import type { TreeNode } from '../session/tree.ts';

type Fields = Record<string | symbol, unknown>;

/**
 * For a tree of any number of calls. The function that this returns swaps a call's node for one that keeps only its
 * links at hand, and its other fields in a packed list. Those are read and written as ever, but a spread misses them.
 */
export function callPacker(): (node: TreeNode) => TreeNode {
  const list = new PackedList<Fields>();

  class PackedCall {
    constructor(
      readonly parent: TreeNode | undefined,
      readonly children: TreeNode[],
      readonly index: number,
      readonly slot: number,
    ) {}
  }

  // A proxy for each node would be over half its size again. As their prototype, one serves them all.
  const otherFields: ProxyHandler<object> = {
    get: (_, name, { slot }: PackedCall) => list.at(slot)?.[name],
    set(_, name, value, { slot }: PackedCall) {
      const fields = list.at(slot) ?? {};
      fields[name] = value;
      list.set(slot, fields);
      return true;
    },
  };
  Object.setPrototypeOf(PackedCall.prototype, new Proxy({}, otherFields));

  return (node) => {
    if (node.kind !== 'tool_use' && node.kind !== 'operation') return node;
    const { parent, children, index, ...fields } = node;
    return new PackedCall(parent, children, index, list.add(fields)) as unknown as TreeNode;
  };
}
