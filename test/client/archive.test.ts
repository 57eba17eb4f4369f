import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Archive } from '../../src/client/archive.ts';
import { LoggedView } from '../../src/client/view.ts';
import { NetChanges, changesSomething, fileChangeOf, runsByFile } from '../../src/session/revisions.ts';
import { noteFiles } from '../../src/session/turn.ts';
import { FORMAT_1, FORMAT_2, echoCalls, readEvents, stamped } from '../support/journals.ts';

const longCommand = 'echo '.repeat(500);
const longSession = stamped([
  { type: 'session', version: 2, id: 'a', cwd: '/project', wilk: '0.2.0' },
  { type: 'turn_opened', id: '2', status: 'running', title: 'go' },
  ...echoCalls(3000, (n) => `${n} `.repeat(n % 40)),
  ...Array.from({ length: 3000 }, (_, n) => ({ type: 'notice', level: 'warning', text: `${n} `.repeat(n % 40) })),
  // Long after these calls were packed.
  { type: 'node', id: '4', status: 'running', command: longCommand },
  { type: 'node', id: '8', status: 'running', command: longCommand },
  { type: 'node', id: '8', status: 'failed', command: 'edited', result: 'short' },
  { type: 'node_opened', id: 'late', parent: '12', kind: 'tool_use', name: 'Late', status: 'pending' },
]);

test.each([
  ['format 1', readEvents(FORMAT_1)],
  ['format 2', readEvents(FORMAT_2)],
  ['thousands of calls', longSession],
])('the archive of %s gives all that a plain view holds', (_, events) => {
  const plain = new LoggedView();
  for (const event of structuredClone(events)) plain.take({ kind: 'event', event });
  const archive = Archive.of(events);
  const { state, transcript } = archive.view;

  const nodes = [...plain.state.tree.nodes.values()];
  const read = (node, field) => {
    if (field === 'parent') return node.parent?.id;
    if (field === 'children') return node.children.map(({ id }) => id);
    return ['result', 'detail', 'toolArgs'].includes(field) ? archive.read(node, field as 'result') : node[field];
  };
  const fields = [...new Set(nodes.flatMap(Object.keys))].filter((field) => field !== 'answers');
  const described = (node) => JSON.stringify(fields.map((field) => read(node, field)));
  expect([...state.tree.nodes.values()].map(described)).toEqual(nodes.map(described));
  for (const id of ['', '0', '1', '5', 'none', ...nodes.map((node) => node.id)])
    expect(state.tree.nodes.get(id)?.id).toBe(plain.state.tree.nodes.get(id)?.id);

  const told = ({ kind, text, reasoning, level, node }) => JSON.stringify([kind, text, reasoning, level, node?.id]);
  expect([...transcript.entries].map(told)).toEqual([...plain.transcript.entries].map(told));
});

test('the net changes of revisions, taken one by one, are those of their runs', () => {
  const version = fc.option(
    fc.constantFrom('a', 'b').map((blob) => ({ blob, kind: 'file' as const })),
    { nil: undefined, freq: 3 },
  );
  const revision = fc.record({ path: fc.constantFrom('x', 'y', 'z'), before: version, after: version });
  fc.assert(
    fc.property(fc.array(revision, { maxLength: 12 }), (revisions) => {
      const expected = new Map();
      noteFiles(expected, runsByFile(revisions).flat().filter(changesSomething).map(fileChangeOf));
      const changes = new NetChanges();
      for (const each of revisions) changes.add([each]);
      expect([...changes.byFile()]).toEqual([...expected]);
    }),
  );
});
