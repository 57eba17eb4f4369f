import fc from 'fast-check';
import { expect, test } from 'vitest';
import { VisibleTree } from '../../widgets/panes/visible-tree.ts';
import { Tree } from '../../src/session/tree.ts';

const kind = fc.constantFrom('tool_use', 'tool_use', 'tool_use', 'subtask', 'agent', 'task');
const status = fc.constantFrom('completed', 'completed', 'failed', 'running');
const step = fc.record({ kind, status, pick: fc.nat(), act: fc.constantFrom('open', 'open', 'open', 'end', 'toggle') });

function walk(step) {
  const rows = [] as ReturnType<typeof JSON.parse>[];
  for (let row = step(undefined); row; row = step(row)) rows.push(row);
  return rows;
}

test('however a tree grows and is folded, it reads the same both ways, and every row is shown or stood for', () => {
  let folds = 0;
  const holds = (steps, maxChildren: number) => {
    const tree = new Tree();
    const outline = new VisibleTree(
      { roots: tree.roots, expandsCalls: false, mostCalls: maxChildren },
      new Map(),
      () => undefined,
    );
    for (const { kind, status, pick, act } of steps) {
      const nodes = [...tree.nodes.values()];
      const node = nodes[pick % Math.min(4, nodes.length)];
      const parent = kind === 'task' ? undefined : node?.id;
      const busy = nodes.filter((each) => each.status === 'running')[0];
      if (act === 'end' && busy) tree.move({ type: 'node', id: busy.id, status: 'completed', seq: 0, time: 0 });
      else if (act === 'toggle' && node) outline.set(node, !outline.isExpanded(node));
      else tree.open({ id: `${nodes.length}`, kind, status, name: '', time: 0, parent });

      const shown = walk((row) => outline.next(row));
      expect(walk((row) => outline.previous(row)).every((row, back) => row === shown.at(-1 - back))).toBe(true);
      for (const each of tree.nodes.values()) {
        const standIn = outline.resolve(each);
        expect(shown.includes(standIn)).toBe(true);
        const isFoldedItself = standIn.kind === 'fold' && standIn.parent === each.parent;
        if (isFoldedItself) folds++;
        expect(isFoldedItself && (each.status !== 'completed' || each.kind !== 'tool_use')).toBe(false);
      }
    }
  };
  fc.assert(fc.property(fc.array(step, { maxLength: 30, size: 'max' }), fc.nat(3), holds), { numRuns: 100 });
  expect(folds).toBeGreaterThan(100);
});
