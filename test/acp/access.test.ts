import fs from 'node:fs';
import { relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { accessOf, secretsInSettings } from '../../src/acp/confined/access.ts';
import { programPaths } from '../../src/acp/confined/program.ts';
import { NEEDS, stateFoldersOf } from '../../src/config/agent-needs.ts';
import { folderWith, scratchFolder } from '../support/scratch.ts';

const KEYS = { ANTHROPIC_API_KEY: 'a', OPENAI_API_KEY: 'o', GEMINI_API_KEY: 'g', GITHUB_TOKEN: 't', MINE: 'm' };

test.each([
  ['claude', ['ANTHROPIC_API_KEY'], 'api.anthropic.com', '/h/.claude'],
  ['codex', ['OPENAI_API_KEY'], 'auth.openai.com', '/h/.codex'],
  ['gemini', ['GEMINI_API_KEY'], 'oauth2.googleapis.com', '/h/.gemini'],
  ['qwen', ['OPENAI_API_KEY'], 'dashscope.aliyuncs.com', '/h/.qwen'],
  ['opencode', ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY', 'GEMINI_API_KEY'], 'api.openai.com', '/h/.config/opencode'],
])('%s has its own keys, hosts and folders', (known, keys, host, folder) => {
  const { variables, hosts } = accessOf(NEEDS[known], KEYS, {}, []);
  expect(Object.keys(variables)).toEqual(keys);
  expect(hosts).toContain(host);
  expect(stateFoldersOf({ known }, { HOME: '/h' })[0].path).toBe(folder);
});

test('a variable moves a folder, and an entry adds to those that it inherits', () => {
  const agent = { known: 'codex', state: ['~/.more', '/elsewhere/'], env: { CODEX_HOME: '/elsewhere' } };
  expect(stateFoldersOf(agent, { HOME: '/h' })).toMatchObject([
    { path: '/h/.more' },
    { path: '/elsewhere', login: 'auth.json' },
  ]);
});

test.each(NEEDS.opencode.providers)("opencode reaches $id only once that is the user's", ({ id, hosts }) => {
  const reached = (texts) => accessOf(NEEDS.opencode, {}, {}, texts).hosts.includes(hosts[0]);
  expect([[], [`{"${id}": {}}`], [`{"model": "${id}/large"}`]].map(reached)).toEqual([false, true, true]);
});

test.each([
  ['base_url = "https://llm.example/v1"\nenv_key = "MINE"', 'llm.example:443'],
  ['{"baseURL": "http://localhost:11434/v1", "apiKey": "{env:MINE}"}', 'localhost:11434'],
  ['{"env": {"ANTHROPIC_BASE_URL": "https://llm.example:8443"}, "apiKey": "$MINE"}', 'llm.example:8443'],
])('the settings %s name a host and a key', (text, host) => {
  const others = '# base_url = "https://old.example"\n{"env": {"GITHUB_TOKEN": "${GITHUB_TOKEN}"}}';
  expect(accessOf(undefined, KEYS, {}, [text, others])).toEqual({ variables: { MINE: 'm' }, hosts: [host] });
});

test("another agent's base URL opens nothing", () => {
  const env = { ANTHROPIC_BASE_URL: 'https://a.example', OPENAI_BASE_URL: 'https://o.example' };
  expect(accessOf(NEEDS.claude, env, {}, []).hosts.filter((host) => host.includes('example'))).toEqual([
    'a.example:443',
  ]);
});

test('keys in settings are found, and names of variables are not taken for them', () => {
  const text = '{"apiKey": "made-up-value", "envKey": "MY_PROVIDER_KEY", "token": "{env:X}", "model": "large-model"}';
  expect(secretsInSettings('settings.json', text)).toEqual(['made-up-value']);
});

describe('of the disk, an agent needs', () => {
  function disk() {
    const { cwd, path } = folderWith(scratchFolder(), {
      'project/a': '',
      'tools/node_modules/agent/main.js': '',
      'tools/node_modules/agent/package.json': '',
      'other/package.json': '',
      'other/conf.json': '',
      'other/secret': '',
    });
    const needed = (...args) =>
      programPaths(path('tools/node_modules/agent/main.js'), args, path('project'))
        .map((each) => relative(cwd, each))
        .filter((each) => !each.startsWith('..'));
    return { path, needed };
  }

  test('its packages, and of a named file only that', () => {
    const { path, needed } = disk();
    expect(needed(`--config=${path('other/conf.json')}`, path('other'), 'x'.repeat(5000))).toEqual([
      'tools/node_modules',
      'tools/node_modules/agent',
      'tools/node_modules/agent/main.js',
      'other/conf.json',
    ]);
  });

  test('nothing that a link in the project leads to', () => {
    const { path, needed } = disk();
    fs.symlinkSync(path('other/secret'), path('project/conf'));
    fs.symlinkSync(path('project/conf'), path('tools/conf'));
    expect(needed('conf', path('tools/conf'))).toEqual(needed());
  });
});
