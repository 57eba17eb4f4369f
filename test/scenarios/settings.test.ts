import { describe, expect, test } from 'vitest';
import { say, sh } from '../support/model.ts';
import { project } from '../support/project.ts';

const USER = '../home/.config/wilk/config.json';

test('set keeps the comments of a file, and get, list and unset agree with it', async () => {
  const wilk = await project({ files: { [USER]: '\ufeff{\r\n  // mine\r\n  "tasks.max_children": 4,\r\n}\r\n' } });
  await wilk.ok(['config', 'set', 'tasks.max_children', '5']);
  await wilk.ok(['config', 'set', 'commands.allow', 'git diff, ls']);
  await wilk.ok(['config', 'set', 'model', '4']);
  expect(wilk.read(USER)).toContain('// mine');
  expect(await wilk.ok(['config', 'list'])).toMatch(
    /^model = 4 {2}# user[^]*max_children = 5 {2}# user[^]*allow = \["git diff","ls"\]/,
  );
  await wilk.ok(['config', 'unset', 'tasks.max_children']);
  expect(await wilk.ok(['config', 'get', 'tasks.max_children'])).toBe('3\n');
});

test.each([
  ['{\n  "model": "a"\n  "api": "chat"\n}', /\.wilkrc\.json is not valid JSON: comma expected at line 3, column 3/],
  [
    '{"tasks": {"max_children": "many"}}',
    /\.wilkrc\.json: tasks\.max_children must be a whole number, 0 or more, not "many"/,
  ],
  ['{"tasks": {"max_childen": 2}}', /Did you mean tasks\.max_children\?/],
  ['{"tasks": 2}', /"tasks" is not a setting/],
  ['{"$import": "./run.cjs"}', /"\$import" is not a setting/],
  ['{"api_key_env": "sk-secret-123"}', /name of an environment variable \(not the key's value\)\.$/m],
  ['{"commands": {"deny": ["rm"]},\n"commands": {"confirm": true}}', /has "commands" twice, the second at line 2/],
  ['{"ui": {"ascii": true}, "ui.ascii": false}', /has "ui\.ascii" twice/],
  ['[]', /must hold a JSON object/],
  [Buffer.from('\ufeff{}', 'utf16le'), /not UTF-8/],
])('%j is refused with its cause', async (content, message) => {
  const { code, stderr } = await (await project({ files: { '.wilkrc.json': content } })).run(['config', 'list']);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test('a wrong value can be corrected, but a file that does not parse is left as it is', async () => {
  const wilk = await project({ files: { '.wilkrc.json': '{"api": "soap", "modle": "x"}', [USER]: '{"model"' } });
  expect([(await wilk.run(['config', 'set', 'model', 'x'])).code, wilk.read(USER)]).toEqual([2, '{"model"']);
  await wilk.ok(['config', 'set', '--project', 'api', 'chat']);
  await wilk.ok(['config', 'unset', '--project', 'modle']);
  expect(await wilk.ok(['config', 'list', '--project'])).toBe('api = chat\n');
});

test.each(['{"tasks": null}', '{"tasks": 5}', '{}', '// nothing yet\n'])(
  'set and unset work on %j',
  async (content) => {
    const wilk = await project({ files: { [USER]: content } });
    await wilk.ok(['config', 'unset', 'model']);
    await wilk.ok(['config', 'unset', 'tasks.max_children']);
    await wilk.ok(['config', 'set', 'tasks.max_children', '7']);
    expect(await wilk.ok(['config', 'get', 'tasks.max_children'])).toBe('7\n');
  },
);

test("a project's file that can't be read is refused, and not passed over", async () => {
  const wilk = await project({ files: { '.wilkrc.json/inside': '' } });
  for (const args of [['list'], ['set', '--project', 'model', 'x']]) {
    const { code, stderr } = await wilk.run(['config', ...args]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('.wilkrc.json is not a plain file')]);
  }
});

test('flag beats environment beats project beats user', async () => {
  const wilk = await project({ script: [], settings: { model: 'user' } });
  const modelUsed = async (...flags: string[]) => (await wilk.ok([...flags, 'go'])) && wilk.model.requests.at(-1).model;
  const used = [await modelUsed('--model', 'flag')];
  wilk.write('.wilkrc.json', '{"model": "project"}');
  used.push(await modelUsed());
  delete wilk.env.OPENAI_MODEL;
  used.push(await modelUsed());
  expect(used).toEqual(['flag', 'test-model', 'project']);
});

describe('a project that is not trusted', () => {
  const LOOSE = {
    base_url: 'http://127.0.0.1:9/v1',
    api_key_env: 'OTHER',
    files: { confirm: false },
    commands: { confirm: false, allow: ['rm'], sandbox: true, auto_execute: true },
    web: { provider: 'brave' },
    rag: { paths: ['../'] },
    mcp_servers: { a: { command: 'a' } },
    notify: { command: 'a' },
  };

  test('may tighten and tune, but not loosen', async () => {
    const content = { ...LOOSE, tasks: { max_children: 9 }, 'commands.deny': ['curl'] };
    const wilk = await project({
      files: { '.wilkrc.json': JSON.stringify(content) },
      settings: { commands: { deny: ['rm'] } },
    });
    const { stdout, stderr } = await wilk.run(['config', 'list']);
    expect(stdout.match(/.+(?= {2}# project)/g)).toEqual(['tasks.max_children = 9', 'commands.deny = ["rm","curl"]']);
    expect(stderr).toContain('wilk trust');
  });

  test('is trusted as it stands, until a guarded value changes', async () => {
    const script = ({ messages }) => (messages.at(-1).role === 'tool' ? say('Done.') : sh('true'));
    const wilk = await project({ files: { '.wilkrc.json': '{"commands": {"confirm": false}}' }, script });
    const codes = [(await wilk.run(['go'])).code];
    expect(await wilk.ok(['trust'])).toContain('commands.confirm = false');
    await wilk.ok(['config', 'set', '--project', 'files.confirm', 'false']);
    codes.push((await wilk.run(['go'])).code);
    wilk.write('.wilkrc.json', '{"commands": {"confirm": false}, "notify": {"command": "true"}}');
    codes.push((await wilk.run(['go'])).code);
    expect(codes).toEqual([3, 0, 3]);
  });

  test('has none of its code run by looking for settings', async () => {
    const code = "require('node:fs').writeFileSync(__dirname + '/../ran', '')";
    const wilk = await project({
      files: { '.config/config.cjs': code, '.config/wilkrc.cjs': code, '.wilkrc.json': '{}' },
    });
    await wilk.ok(['config', 'list']);
    expect(wilk.has('ran')).toBe(false);
  });
});
