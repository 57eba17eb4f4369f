import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import blessed from 'blessed';
import { expect, test } from 'vitest';
import { Display } from '../../widgets/display.ts';
import { Group, LinesPanel } from '../../widgets/element.ts';
import { ToolTree } from '../../widgets/panes/tool-tree.ts';
import { span } from '../../widgets/text/line.ts';
import { Emulator } from '../support/emulator.ts';

test("each pane is a blessed element that renders itself, and hides none of blessed's other methods", async () => {
  const modules = await Promise.all(readdirSync('widgets/panes').map((file) => import(resolve('widgets/panes', file))));
  const { prototype: box } = blessed.box;
  const elements = modules.flatMap(Object.values).filter((each) => each.prototype instanceof blessed.box);
  const hidden = ({ prototype }) =>
    Object.getOwnPropertyNames(prototype).filter((name) => name !== 'constructor' && name in box);
  expect(Object.fromEntries(elements.map((each) => [each.name, hidden(each)]))).toEqual({
    ListPane: [],
    IndexedPane: [],
    DashboardLayout: [],
    PaneGrid: [],
    PlanChecklist: ['render'],
    ToolTree: ['render'],
    CommandLog: ['render'],
    InlineQuestion: ['render'],
    StepsAtWork: ['render'],
    ReportPane: ['render'],
    TextPane: ['render'],
    TablePane: ['render'],
    TerminalPane: ['render'],
  });
});

test('the tool tree needs no session, and fits the room that blessed gives it as the screen changes', async () => {
  const display = new Display({ colour: false, ascii: false });
  const progress = { fraction: 0.5, words: '5/10 files (50%)', shortWords: '50%' };
  const tree = new ToolTree(display.screen, {
    roots: [{ kind: 'tool_use', status: 'running', children: [], index: 0, revision: 0 }],
    now: () => 0,
    row: () => ({ mark: span('⋯ '), name: [span('Copy(a)')], progress, note: [], measures: '' }),
    labelOf: () => undefined,
  } as never).place({ left: 2, right: 2 }, 'box');
  const root = new Group(display.screen, [tree]);
  const linesAt = async (columns: number) => {
    const terminal = new Emulator(columns, 3);
    await terminal.write(display.show({ root, windowTitle: '' }, columns, 3));
    return terminal.lines();
  };
  expect(await linesAt(34)).toEqual([
    '  ┌ Tasks ─────────────────────┐',
    '  │ ⋯ Copy(a)  [█████░░░░] 50% │',
    '  └────────────────────────────┘',
  ]);
  expect((await linesAt(48))[1]).toBe('  │ ⋯ Copy(a)  [█████░░░░░] 5/10 files (50%) │');
});

test('blessed lets go of a scene that another has replaced', () => {
  const display = new Display({ colour: false, ascii: false });
  const roots = [0, 1].map(() => new Group(display.screen, [new LinesPanel(display.screen)]));
  for (const root of roots) display.show({ root, windowTitle: '' }, 10, 3);
  const { children, history } = display.screen;
  expect([...children, ...history].map((element) => roots.indexOf(element))).toEqual([1]);
});
