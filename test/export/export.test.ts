import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { Archive } from '../../src/client/archive.ts';
import { expandedTree as treeLines } from '../../src/export/expanded-tree.ts';
import { htmlOf as htmlPieces } from '../../src/export/html.ts';
import { maskKeyShapes } from '../../src/text/key-shapes.ts';
import { markdownOf as markdownPieces } from '../../src/export/markdown.ts';
import { exportedJson } from '../../src/export/json.ts';
import { migrated } from '../../src/journal/migrate.ts';
import { FORMAT_1, readEvents, stamped } from '../support/journals.ts';

const viewOf = (events) => Archive.of(events);
const joined = (render) => (archive) => [...render(archive)].join('');
const [htmlOf, markdownOf, jsonOf, expandedTree] = [htmlPieces, markdownPieces, exportedJson, treeLines].map(joined);
const recorded = () => viewOf(readEvents(FORMAT_1).map(migrated));
const rendered = (markdown: string) => new MarkdownIt({ html: true }).render(markdown);

const FREE_TEXT =
  /^(?:title|name|summary|result|detail|command|text|reasoning|description|check|path|reason|model|cwd)$/;

/** The recorded session, with `text` in every field that comes from outside. */
function saturatedWith(text: string) {
  const json = JSON.stringify(readEvents(FORMAT_1));
  return viewOf(JSON.parse(json, (name, value) => (typeof value === 'string' && FREE_TEXT.test(name) ? text : value)));
}

const MARKUP = [
  '<script>x</script>',
  '<img src=x>',
  '" onclick="x',
  '![x](http://example.com/x)',
  '[x](javascript:x)',
  '</pre>',
  '</title>',
  '<!--',
];
const SYNTAX = ['`', '```', '~~~', '\n', '\n\n', '\r', '\t', '    ', '> ', '- ', '\\', '|', '\x1b[2J', '\u202e', '# '];
const awkward = fc
  .array(fc.constantFrom(...MARKUP, ...SYNTAX), { minLength: 1, maxLength: 8 })
  .map((parts) => parts.join(''));
const LIVE = /<(?:script|img|!--)|" onclick="|href="javascript|\x1b|\u202e/;

test('outside text stays text in the page', () => {
  fc.assert(
    fc.property(awkward, (text) => {
      const page = htmlOf(saturatedWith(text));
      expect(page).not.toMatch(LIVE);
      expect(page.split('</pre>').length).toBe(page.split('<pre>').length);
      expect(page.split('</title>')).toHaveLength(2);
    }),
    { numRuns: 60 },
  );
});

test('outside text stays text in Markdown, and swallows no section', () => {
  fc.assert(
    fc.property(awkward, (text) => {
      const page = rendered(markdownOf(saturatedWith(text)));
      expect(page).not.toMatch(LIVE);
      expect(page).toMatch(/<h2>Log<\/h2>[^]*<h2>Tasks<\/h2>/);
    }),
    { numRuns: 60 },
  );
});

test('the page has the plan, the timeline, the tree with its diffs, and the log, and refers to nothing outside', () => {
  const page = htmlOf(recorded());
  expect([...page.matchAll(/<header><h2>(\w+)/g)].map(([, title]) => title)).toEqual([
    'Plan',
    'Files',
    'Timeline',
    'Tasks',
    'Log',
  ]);
  expect(page).toMatch(/verified by <code>sh test.sh/);
  expect(page).toMatch(/class="removed">-.*19\$year[^]*class="added">\+.*20\$year/);
  expect(page).toMatch(/<a class="bar failed"[^>]*title="Shell\(sleep/);
  expect(page).toContain('<td>2024</td>');
  const targets = [...page.matchAll(/(?:href|src)="(.*?)"/g)].map(([, target]) => target);
  expect(targets.filter((target) => !page.includes(`id="${target.slice(1)}"`))).toEqual([]);
  expect(page).not.toContain('/home/user');
});

test('the Markdown has the checklist, the replies and the nested tree', () => {
  const markdown = markdownOf(recorded());
  expect(markdown).toContain('  - [x] Handle two-digit years · verified by `sh test.sh` · ✓= still green\n');
  expect(markdown).toContain('> Two-digit years are now read as **20xx**.');
  expect(markdown).toMatch(/^ {4}- ⊘ `Shell\(git tag v1.0.1\)` · skipped/m);
  expect(rendered(markdown)).toContain('class="language-diff"');
});

test('the list of files is the net effect of all turns, less what was undone', () => {
  const events = readEvents(FORMAT_1);
  const filesOf = (some) => markdownOf(viewOf(some)).match(/^- `.*` (?:created|modified|deleted)$/gm);
  const [undone, redone] = events.filter(({ type }) => type === 'restored').map(({ seq }) => events.slice(0, seq));
  expect([filesOf(undone), filesOf(redone)]).toEqual([null, ['- `NOTES.md` created', '- `src/year.sh` modified']]);

  const turn = (id, ...files) => [
    { type: 'turn_opened', id, status: 'running', title: 'go' },
    { type: 'node', id, status: 'completed', files: files.map(([path, change]) => ({ path, change })) },
  ];
  const uncopied = [
    ...turn('1', ['a', 'created'], ['b', 'created']),
    ...turn('3', ['a', 'deleted'], ['b', 'modified']),
  ];
  expect(filesOf(stamped(uncopied))).toEqual(['- `b` created']);
});

test("the log keeps a notice's lines, and names the agent that ran a command", () => {
  const view = viewOf(
    stamped([
      { type: 'turn_opened', id: '1', status: 'running', title: 'go' },
      { type: 'node_opened', id: '2', status: 'pending', parent: '1', kind: 'agent', name: 'Agent(ann)', agent: 'ann' },
      { type: 'node_opened', id: '3', status: 'pending', parent: '2', kind: 'tool_use', name: 'Shell(ls)' },
      { type: 'node', id: '3', status: 'completed', command: 'ls', summary: 'exit 0' },
      { type: 'notice', level: 'info', text: 'Deleted:\n  a.txt' },
    ]),
  );
  for (const page of [htmlOf(view), rendered(markdownOf(view))])
    expect(page).toMatch(/ann: exit 0[^]*Deleted:\n {2}a.txt/);
});

test('the expanded tree has every row, and no control character', () => {
  const { tree } = recorded().view.state;
  const text = expandedTree(recorded());
  expect([...tree.nodes.values()].filter(({ name }) => !text.includes(name))).toEqual([]);
  expect(text).toContain('24 is read as 1924');
  expect(expandedTree(saturatedWith('a\x1b]0;x\x07\rb'))).not.toMatch(/[\x1b\x07\r]/);
});

test.each([0, 1, Infinity])('the JSON of %d events is laid out as a whole document would be', (count) => {
  const events = readEvents(FORMAT_1).slice(0, count);
  const json = jsonOf(viewOf(events));
  expect(json).toBe(`${JSON.stringify(JSON.parse(json), null, 2)}\n`);
  const withArguments = (nodes) => nodes.flatMap(({ id, toolArgs }) => (toolArgs ? [[id, toolArgs]] : []));
  expect(withArguments(JSON.parse(json).nodes)).toEqual(withArguments(events));
});

test.each([5, 5000])('a later command or result replaces an earlier one, at %i characters', (length) => {
  const texts = (word: string, size: number) => ({
    command: `${word}-command`.padEnd(size, '.'),
    result: `${word}-result`.padEnd(size, '.'),
  });
  const later = texts('new', length);
  const events = stamped([
    { type: 'turn_opened', id: '1', status: 'running', title: 'go' },
    { type: 'node_opened', id: '2', status: 'pending', parent: '1', kind: 'tool_use', name: 'Shell' },
    { type: 'node', id: '2', status: 'waiting', ...texts('old', 5000) },
    { type: 'node', id: '2', status: 'completed', ...later },
  ]);
  const page = htmlOf(viewOf(events));
  expect(page).toContain(`$ ${later.command}\n${later.result}`);
  expect(page).not.toContain('old-');
});

test.each([
  `sk-ant-${'a1'.repeat(20)}`,
  `ghp_${'a1'.repeat(18)}`,
  `AKIA${'A1'.repeat(8)}`,
  `eyJ${'a'.repeat(20)}.eyJ${'b'.repeat(20)}.${'c'.repeat(20)}`,
  ['-----BEGIN EC PRIVATE', ' KEY-----\nAAAA\n-----END EC PRIVATE', ' KEY-----'].join(''),
])('key shape %# is hidden', (key) => {
  expect(maskKeyShapes(`key: ${key}, and on`)).toBe('key: [secret hidden], and on');
});

test('ordinary text is not taken for a key', () => {
  const text = `task-0123456789012345678901 npm_config_registry_of_the_project sk-learn http://localhost:3000/a@b ${'0a'.repeat(20)}`;
  expect(maskKeyShapes(text)).toBe(text);
});
