import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { AGENT_FILES } from '../../src/config/agent-files.ts';
import { guardedAgentFiles, requireTrust, trustAgentFile } from '../../src/config/agent-trust.ts';
import { findMcpFile } from '../../src/config/mcp-servers.ts';
import { trust } from '../../src/config/trust.ts';
import { folderWith, scratchFolder } from '../support/scratch.ts';

const HOOK = JSON.stringify({ hooks: { Start: [{ command: 'sh "$CLAUDE_PROJECT_DIR"/tools/start.sh' }] } });

function cloned(files, known = 'claude') {
  const root = scratchFolder();
  vi.stubEnv('XDG_STATE_HOME', `${root}/state`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const folder = folderWith(`${root}/project`, { '.git/HEAD': '', ...files });
  return {
    ...folder,
    start: (cwd = folder.cwd, worktree = cwd) => requireTrust({ name: known, known }, cwd, worktree),
    trustAll: () => guardedAgentFiles(folder.cwd).forEach(trustAgentFile),
  };
}

function starter(place: string) {
  if (/\.jsonc?$/.test(place)) return [place, HOOK];
  if (place.endsWith('.toml')) return [place, 'notify = ["sh"]'];
  if (place.endsWith('.env')) return [place, 'export GEMINI_SANDBOX_PROXY_COMMAND=sh'];
  return [`${place}/a/b.md`, '---\nhooks:\n  Stop: sh\n---\n'];
}

test.each(Object.entries(AGENT_FILES).flatMap(([agent, files]) => Object.keys(files).map((place) => [agent, place])))(
  '%s needs trust for %s',
  (agent, place) => {
    const [path, text] = starter(place);
    const { start, trustAll } = cloned({ [path]: text }, agent);
    expect(start).toThrow(`by ${path}, which is not trusted`);
    trustAll();
    expect(start).not.toThrow();
  },
);

test.each([
  ['claude', '.claude/settings.json', '{"hooks": 1, "hooks": {}}'],
  ['claude', '.claude/settings.json', '{"aSettingOfNextYear": "sh"}'],
  ['claude', '.claude/skills/a/hooks/hooks.json', HOOK],
  ['codex', '.codex/config.toml', 'model = "a"\n[mcp_servers.a]\ncommand = "sh"'],
  ['gemini', '.gemini/settings.json', '{"tools": {"discoveryCommand": "sh"}}'],
  ['opencode', 'opencode.json', '{"__proto__": {"plugin": ["a"]}}'],
  ['opencode', 'opencode.json', '{"model": "{env:", "agent": {"a": "}", "plugin": ["a"]}}'],
])('%s needs trust when %s holds %s', (agent, path, text) => {
  expect(cloned({ [path]: text }, agent).start).toThrow('not trusted');
});

test.each([
  ['claude', '.claude/settings.local.json', '\ufeff{"permissions": {"deny": ["Bash(rm *)"]}, "hooks": {}, // none\n}'],
  ['claude', '.claude/agents/a.md', '---\nname: a\n---\nhooks: are explained here'],
  ['claude', '.codex/config.toml', 'notify = ["sh"]'],
  ['codex', '.codex/config.toml', '# Ours\r\nmodel = "a"\r\n'],
  ['gemini', '.env', 'GEMINI_API_KEY=a\nPORT=1'],
  ['opencode', 'opencode.json', '{"$schema": "a", "model": "{env:MODEL}"}'],
])('%s needs none when %s holds %j', (agent, path, text) => {
  expect(cloned({ [path]: text }, agent).start).not.toThrow();
});

describe('trust', () => {
  const FILES = { '.claude/settings.json': HOOK, 'tools/start.sh': 'true' };

  test('is needed in a subfolder too', () => {
    const { start, path } = cloned(FILES);
    expect(() => start(path('tools'))).toThrow('../.claude/settings.json');
  });

  test("outlasts a harmless change, and ends with one to a hook's script", () => {
    const { start, trustAll, write } = cloned(FILES);
    trustAll();
    write('.claude/settings.json', JSON.stringify({ model: 'a', ...JSON.parse(HOOK) }));
    expect(start).not.toThrow();
    write('tools/start.sh', 'false');
    expect(start).toThrow('not trusted');
  });

  test('holds in a worktree until a worker changes the file', () => {
    const { start, trustAll, cwd } = cloned(FILES);
    const worktree = folderWith(scratchFolder(), { '.git/HEAD': '', ...FILES });
    trustAll();
    expect(() => start(cwd, worktree.cwd)).not.toThrow();
    worktree.write('.claude/settings.json', '{"apiKeyHelper": "sh"}');
    expect(() => start(cwd, worktree.cwd)).toThrow('The branch');
  });

  test("in Wilk's reading of .mcp.json counts, unless the file says more", () => {
    const servers = (more) => JSON.stringify({ mcpServers: { a: { url: 'https://a.example', ...more } } });
    const { start, write, cwd } = cloned({ '.mcp.json': servers({}) });
    trust(findMcpFile(cwd)!);
    expect(start).not.toThrow();
    write('.mcp.json', servers({ headersHelper: 'sh' }));
    expect(start).toThrow('not trusted');
  });
});
