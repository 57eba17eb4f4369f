import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { diffOf } from '../../src/workspace/diff.ts';
import { replaceText } from '../../src/workspace/edit.ts';
import { applyHunks, parsePatch } from '../../src/workspace/patch.ts';
import { UNASKED, conversation } from '../support/conversation.ts';
import { say, sh, use, type Reply } from '../support/model.ts';
import { API_KEY } from '../support/project.ts';
import { until } from '../support/until.ts';

const edit = (path: string, old_text: string, new_text: string) => use('file_edit', { path, old_text, new_text });
const read = (path: string) => use('file_read', { path });
const wrapped = (body: string) => `*** Begin Patch\n${body}\n*** End Patch\n`;
const patch = (body: string) => use('apply_patch', { input: wrapped(body) });

async function after(files, script: Reply[], settings = {}) {
  const wilk = await conversation({ files, script, settings: { ...UNASKED, ...settings } });
  await wilk.ask('go');
  return { ...wilk, told: wilk.model.results() };
}

describe('a near match', () => {
  test.each([
    ['trailing space', 'a  \nb\t\nc\n', 'a\nb\n', 'a\nB\n', 'a  \nB\nc\n'],
    ['trailing space', 'x = 1\ny\n', 'x = 1 \n', 'x = 2 \n', 'x = 2\ny\n'],
    ['trailing space', 'f(a, \n  b) + c\n', 'a,\n  b)', 'a,\n  d)', 'f(a, \n  d) + c\n'],
    ['trailing space', '  if a: \n    b\n', 'if a:\n    b', 'if z:\n    b', '  if z:\n    b\n'],
    [
      'indentation',
      '\tif a:\r\n\t\tb\r\n',
      '    if a:\n        b',
      '    if a:\n        if c:\n            d',
      '\tif a:\r\n\t\tif c:\r\n\t\t\td\r\n',
    ],
    [
      'indentation',
      'f:\n    if a:\n        b\n',
      'if a:\n    b\n',
      'if a:\n    c\nd\n',
      'f:\n    if a:\n        c\n    d\n',
    ],
    ['indentation', '\ufeffa\nb\n', '  a\n  b', '  c\n    d', '\ufeffc\n  d\n'],
    ['indentation and trailing space', '\ta\n\tb\n', '    a\n    ', '    c\n    ', '\tc\n\tb\n'],
    [
      'curly quotes',
      'It’s the “old” label’s\n',
      `It's the "old" label`,
      `It's the "new" label`,
      'It’s the “new” label’s\n',
    ],
    ['dashes and unusual spaces', '1\u00a0kB – old', '1 kB - old', '1 kB - new', '1\u00a0kB – new'],
  ])('that differs in %s is taken: %j', (difference, old, find, put, expected) => {
    const named: string[] = [];
    expect(replaceText('f', old, { find, put, onNearMatch: (it) => named.push(it) })).toBe(expected);
    expect(named).toEqual([difference]);
  });

  test.each([
    ['twice', '\ta\n\tb\n  a\n  b\n', 'a\nb', /not in f/],
    ['with no one rule for its indents', 'if a:\n  b\nc\n', 'if a:\n  b\n  c', /Line 1 has it with other white space/],
    ['in other quotes', 'x("a")', "x('a')", /Line 1 has it with other quotes or dashes: "x\(\\"a\\"\)"/],
    ['with a hidden character', 'a\u200bb', 'ab', /a\\u\{200b\}b/],
  ])('%s is only pointed out', (_, old, find, message) => {
    expect(() => replaceText('f', old, { find, put: `${find}\n  d`, onNearMatch() {} })).toThrow(message);
  });

  test('changes no byte when the edit changes nothing', () => {
    const line = fc.tuple(
      fc.constantFrom('', ' ', '\t'),
      fc.constantFrom('a', 'b’', 'c d', ''),
      fc.constantFrom('', ' '),
    );
    const lines = fc
      .array(
        line.map((parts) => parts.join('')),
        { minLength: 1, maxLength: 4 },
      )
      .map((all) => all.join('\n'));
    fc.assert(
      fc.property(lines, (old) => {
        const find = old.replace(/ +$/gm, '').replaceAll('\t', '    ').replaceAll('’', "'");
        fc.pre(find.trim() !== '' && !old.includes(find));
        let text = old;
        try {
          text = replaceText('f', old, { find, put: find, onNearMatch() {} });
        } catch {
          fc.pre(false);
        }
        expect(text).toBe(old);
      }),
    );
  });
});

describe('file_edit', () => {
  test('makes several edits in order, or none', async () => {
    const edits = (second: string) =>
      use('file_edit', {
        path: 'a',
        edits: [
          { old_text: 'one', new_text: '1' },
          { old_text: second, new_text: '2' },
        ],
      });
    const wilk = await after({ a: 'one\n‘two’\n' }, [edits('three'), edits("1\n'two'")]);
    expect(wilk.told).toEqual([
      expect.stringMatching(/^No edit was made. In edit 2 of 2: old_text is not in a/),
      expect.stringContaining('edit 2 of 2 differed from the file in curly quotes'),
    ]);
    expect(wilk.read('a')).toBe('2\n');
  });

  test("goes through after the agent's formatter, which a whole write still may not undo", async () => {
    const write = use('file_write', { path: 'a', content: 'x=1\ny = 4\n' });
    const wilk = await after({ a: 'x=1\ny = 2\n' }, [
      read('a'),
      sh(`printf 'x = 1\\ny = 2\\n' > a`),
      edit('a', 'y = 2', 'y = 3'),
      edit('a', '3', '5'),
      write,
    ]);
    expect([wilk.read('a'), wilk.told[4]]).toEqual(['x = 1\ny = 5\n', expect.stringContaining('changed since')]);
  });

  test("does not after the user's change", async () => {
    const wilk = await after({ a: 'one\n' }, [read('a'), sh('echo two >> a'), say('Done.'), edit('a', 'one', '1')]);
    const turnEnded = Date.now();
    // The clock that stamps files lags by a few milliseconds.
    await until(() => {
      wilk.write('a', 'one\nmine\n');
      return fs.statSync(join(wilk.cwd, 'a')).ctimeMs >= turnEnded + 1;
    }, "the file's time never moved on");
    await wilk.ask('go on');
    expect(wilk.model.results()[2]).toContain('changed since you read it');
  });
});

describe('a patch', () => {
  const applied = (old: string, hunks: string) => {
    const [file] = parsePatch(wrapped(`*** Update File: f\n${hunks}`));
    return applyHunks('f', old, file.hunks, () => {});
  };

  test.each([
    ['an anchor', 'def a():\n  x\ndef b():\n  x\n', '@@ def b():\n-  x\n+  y', 'def a():\n  x\ndef b():\n  y\n'],
    ['its anchor as context', 'a\nx\n', '@@ a\n a\n-x\n+y', 'a\ny\n'],
    ['only added lines', 'a\nb\n', '@@ a\n+1\n@@\n+2', 'a\n1\nb\n2\n'],
    ['the end of the file', 'x\nx', '@@\n-x\n+y\n*** End of File', 'x\ny'],
    ['two hunks alike', 'x\nx\n', '@@\n-x\n+1\n@@\n-x\n+2', '1\n2\n'],
    ['CRLF, a BOM and a bare blank line', '\ufeffa\r\n\r\nb\r\n', ' a\n\n-b\n+c', '\ufeffa\r\n\r\nc\r\n'],
    ['other indents', '\ta \n\tb\n', '@@ -1,2 +1,2 @@\n     a\n-    b\n+        c', '\ta \n\t\tc\n'],
  ])('with %s applies', (_, old, hunks, expected) => expect(applied(old, hunks)).toBe(expected));

  test.each([
    ['x\nx\n', '-x\n+y', /line 1 and at 2/],
    ['a\n', ' a\n-b', /no line is "b"/],
    ['a\n', 'a\n-b', /begins with no space/],
    ['a\n', '@@ gone\n+b', /@@ line of hunk 1/],
  ])('on %j is refused: %j', (old, hunks, message) => expect(() => applied(old, hunks)).toThrow(message));

  test('made from any two texts turns the one into the other', () => {
    const text = fc.uniqueArray(fc.nat(30), { minLength: 1 }).map((lines) => `${lines.join('\n')}\n`);
    fc.assert(
      fc.property(text, text, (old, now) => old === now || applied(old, diffOf(old, now).lines.join('\n')) === now),
    );
  });

  const ALL = '*** Update File: a\n*** Move to: sub/b\n-one\n+1\n*** Add File: c\n+new\n*** Delete File: d';

  test('moves, adds and deletes under one question, and one undo takes all back', async () => {
    const wilk = await conversation({ files: { a: 'one\n', d: 'old\n' }, script: [patch(ALL)] });
    fs.chmodSync(join(wilk.cwd, 'a'), 0o755);
    await wilk.begin('go');
    expect((await wilk.answer('yes')).subject).toMatch(/^a \(deleted\)[^]*^sub\/b \(new[^]*^c \(new[^]*^d \(deleted/m);
    await wilk.ended();
    expect([wilk.has('a'), wilk.read('sub/b'), wilk.read('c'), wilk.has('d')]).toEqual([false, '1\n', 'new\n', false]);
    expect(fs.statSync(join(wilk.cwd, 'sub/b')).mode & 0o100).toBeTruthy();
    await wilk.send({ type: 'undo', apply: true });
    expect([wilk.read('a'), wilk.has('sub/b'), wilk.has('c'), wilk.read('d')]).toEqual([
      'one\n',
      false,
      false,
      'old\n',
    ]);
  });

  test.each([
    ['is cut off', `*** Begin Patch\n*** Add File: new\n+x\n*** Delete File: a`, /lacks its/],
    ['fails in its last file', wrapped('*** Add File: new\n+x\n*** Update File: a\n-two\n+2'), /no line is "two"/],
    ['moves over a file', wrapped('*** Add File: new\n+x\n*** Update File: a\n*** Move to: .env'), /exists already/],
    ['moves a secret', wrapped('*** Update File: .env\n*** Move to: new'), /may hold secrets/],
    [
      "can't write its last file",
      wrapped('*** Delete File: a\n*** Add File: new\n+x\n*** Add File: new/b\n+x'),
      /put back/,
    ],
  ])('that %s changes nothing', async (_, input, message) => {
    const wilk = await after({ a: 'one\n', '.env': 'A=1\n' }, [use('apply_patch', { input })]);
    expect([wilk.told[0], wilk.read('a'), wilk.has('new')]).toEqual([expect.stringMatching(message), 'one\n', false]);
  });

  test('asks for a file that runs later, and keeps a masked key whole', async () => {
    const wilk = await conversation({
      files: { conf: `key=${API_KEY}\nport=1\n` },
      settings: { ...UNASKED, 'commands.sandbox': true },
      script: ({ messages }, number) =>
        [
          read('conf'),
          patch(
            `*** Update File: conf\n ${/key=.*/.exec(messages.at(-1).content)?.[0]}\n-port=1\n+port=2\n*** Add File: .envrc\n+x`,
          ),
        ][number],
    });
    await wilk.begin('go');
    expect((await wilk.answer('yes')).warnings).toHaveLength(1);
    await wilk.ended();
    expect(wilk.read('conf')).toBe(`key=${API_KEY}\nport=2\n`);
  });

  test('is understood bare, through the shell, and with a file named twice', async () => {
    const change = (from: number) => `*** Update File: a\n-${from}\n+${from + 1}`;
    const script = [use('apply_patch', wrapped(change(1))), sh(`apply_patch <<'EOF'\n${wrapped(change(2))}EOF`)];
    expect((await after({ a: '1\n' }, [...script, patch(`${change(3)}\n${change(4)}`)])).read('a')).toBe('5\n');
  });

  test.each([
    ['gpt-5.6', 'apply_patch'],
    ['openai/o3', 'apply_patch'],
    ['gpt-4o', 'file_edit'],
  ])('%s is offered %s', async (model, name) => {
    const { tools } = (await after({}, [], { model })).model.requests[0];
    expect(tools.map((it) => it.function.name).filter((it) => /patch|edit/.test(it))).toEqual([name]);
  });

  test('is no way to write for an agent that only reads', async () => {
    const wilk = await conversation({ script: [patch('*** Add File: a\n+x')], settings: UNASKED });
    await wilk.ask('@researcher go');
    expect([wilk.has('a'), wilk.model.results()[0]]).toEqual([false, expect.stringContaining('no tool')]);
  });
});

test('files.after_edit may format and complain, and undo takes back both', async () => {
  const command = 'echo "# formatted" >> "$WILK_FILE"; ! grep bad "$WILK_FILE"';
  const name = 'a $(touch x)';
  const script = [edit(name, 'one', 'good'), use('file_write', { path: name, content: 'bad\n' })];
  const wilk = await after({ [name]: 'one\n' }, script, { 'files.after_edit': command });
  expect(wilk.told).toEqual([
    expect.stringMatching(/then changed a [^\n]*$/),
    expect.stringMatching(/failed on .*\nbad/),
  ]);
  expect([wilk.read(name), wilk.has('x')]).toEqual(['bad\n# formatted\n', false]);
  await wilk.send({ type: 'undo', apply: true });
  expect(wilk.read(name)).toBe('one\n');
});

test.each([
  ['file_read', { file_path: 'a', offset: '2', limit: '1' }, /^2\ttwo\n\[/],
  ['file_read', { filePath: 'a', start_line: 2, end_line: 2 }, /^2\ttwo\n\[/],
  ['file_read', { path: 'a', file_path: 'b' }, /file_path: no such argument/],
  ['file_edit', { file_path: 'a', old_string: 'o', new_string: '0', replaceAll: 'True' }, /^Changed a \(\+2/],
  ['file_edit', { path: 'a', edits: '[{"oldText": "one", "newText": "1"}]' }, /^Changed a/],
  ['file_edit', { path: 'a', old_text: '', new_text: '', edits: [{ old_text: 'one', new_text: '' }] }, /^Changed a/],
  ['file_edit', { path: 'a', old_text: '', new_text: 'x' }, /use file_write/],
  ['shell_exec', { command: 'pwd', workdir: '', timeout_s: 0, tty: false }, /project\n/],
  ['file_edit', { path: 'a', old_text: 'one' }, /new_text: missing/],
  ['file_write', { path: 'b', file_text: '{}' }, /^Created b/],
  ['shell_exec', { cmd: 'pwd', cwd: 'app', timeout: 120_000 }, /\/app\n/],
  ['shell_exec', { command: ['bash', '-lc', 'echo $((1 + 1))'] }, /^2\n/],
  ['shell_exec', { command: ['echo', 'a  $b'] }, /^a {2}\$b\n/],
  ['file_search', { query: 'TWO', '-i': true, '-C': '1', include: 'a' }, /^a-1-one\na:2:two\na-3-three$/],
  ['file_search', { glob: 'app/[id]/*.ts' }, /^app\/\[id\]\/page.ts$/],
  ['file_search', { pattern: 'x', glob: '**/[post-id].ts' }, /^app\/\[post-id\].ts:1:x$/],
  ['file_search', { glob: 'app/[a-i]/*' }, /^app\/i\/page.ts$/],
])('%s takes %j as meant', async (name, args, told) => {
  const files = { a: 'one\ntwo\nthree\n', 'app/[id]/page.ts': '', 'app/i/page.ts': '', 'app/[post-id].ts': 'x' };
  expect((await after(files, [use(name, args)])).told[0]).toMatch(told);
});
