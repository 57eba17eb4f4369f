import fs from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { scriptedAgent } from '../support/acp.ts';
import { commitAll } from '../support/git.ts';
import { listen } from '../support/http.ts';
import { isRunning, lacks } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { until } from '../support/until.ts';

const SANDBOX = ['--sandbox', '--with', 'codex', 'go'];
const NIGHT = ['run', 'plan.md', '--unattended', '--with', 'codex'];
const tokens = (n: number) => ({ access_token: `made-up-access-${n}`, refresh_token: `made-up-refresh-${n}` });

/** Each of its refresh tokens works once. It holds its answers back until `together` requests have come. */
async function tokenServer(together = 0) {
  const state = { asked: 0, issued: 0, refused: 0, url: '' };
  const waiting: (() => void)[] = [];
  const server = createServer((request, response) => {
    waiting.push(() => {
      const isGood = request.url === `/${tokens(state.issued).refresh_token}`;
      state[isGood ? 'issued' : 'refused']++;
      response.writeHead(isGood ? 200 : 401).end(isGood ? JSON.stringify(tokens(state.issued)) : '');
    });
    if (++state.asked >= together) for (const answer of waiting.splice(0)) answer();
  });
  return Object.assign(state, { url: `http://127.0.0.1:${await listen(server)}` });
}

/** A scripted agent under Codex's name, with a login. Each of its processes plays `turns` from the start. */
async function withCodex(turns, { files = {}, env = {}, entry = {}, traits = {}, settings = {}, name = 'codex' } = {}) {
  const { command, args } = scriptedAgent(turns, traits).settings;
  const agent = { command, args: [...args.slice(0, -1), '/tmp/log-of-a-confined-agent'], ...entry };
  const wilk = await project({
    files: { 'refresh.mjs': fs.readFileSync(resolve('test/support/refresh-login.mjs')), ...files },
    settings: { acp_agents: { [name]: agent }, ...settings },
    env,
  });
  const home = (path: string) => join(wilk.home, path);
  const login = home('.codex/auth.json');
  wilk.write(login, JSON.stringify({ tokens: tokens(0) }));
  wilk.write(home('.codex/config.toml'), 'model = "mine"\n');
  const git = commitAll(wilk.cwd);
  return { ...wilk, git, home, login, saved: () => JSON.parse(wilk.read(login)).tokens };
}

const refreshing = (server) => ({ CODEX_REFRESH_TOKEN_URL_OVERRIDE: server.url });
const REFRESH = 'node refresh.mjs $CODEX_REFRESH_TOKEN_URL_OVERRIDE';
const FOUR_STEPS = [1, 2, 3, 4].map((n) => `${n}. Task ${n}\n   after: none\n   - [ ] Step ${n}\n`).join('');

describe.skipIf(lacks('bwrap'))('an agent in the sandbox', { timeout: 120_000 }, () => {
  test("has what is its own, unasked, and nothing else of the user's", async () => {
    const look = 'cat ~/.codex/* ~/.codex/sessions/* ~/.claude/.credentials.json > seen; env >> seen';
    const spoil = 'echo x >> ~/.codex/config.toml; echo x > ~/.codex/hooks.json; echo x > ~/.profile';
    const wilk = await withCodex([[{ ask: look }, { ask: spoil }, { ask: 'cat seen' }, { ask: 'mkdir denied' }]], {
      env: { CODEX_API_KEY: 'its-own-key', ANTHROPIC_API_KEY: 'foreign-key', PGPASSWORD: 'foreign-password' },
      settings: { commands: { deny: ['mkdir'] } },
    });
    for (const path of ['.codex/sessions/a', '.claude/.credentials.json']) wilk.write(wilk.home(path), 'foreign');
    await wilk.run(SANDBOX);
    expect(wilk.read('seen')).toMatch(/made-up-refresh-0[^]*model = "mine"[^]*its-own-key/);
    expect(wilk.read('seen')).not.toContain('foreign');
    expect(wilk.read(wilk.home('.codex/config.toml'))).toBe('model = "mine"\n');
    expect([wilk.home('.codex/hooks.json'), wilk.home('.profile'), 'denied'].filter(wilk.has)).toEqual([]);
    const journal = wilk.read(wilk.journal((await wilk.sessions())[0].id));
    expect([journal.includes('[key hidden]'), journal.includes('made-up-refresh')]).toEqual([true, false]);
  });

  test('shares neither its login nor its hosts with a check', async () => {
    const server = await tokenServer();
    const reach = (proxy) =>
      `node -e 'http.get("'${proxy}'", { path: "${server.url}/x" }, (r) => console.log(r.statusCode))'`;
    const check = `cat $CODEX_HOME/* > seen; ${reach('$(cat proxy)')} >> seen; ${reach('$HTTP_PROXY')} >> seen`;
    const wilk = await withCodex([[{ ask: `echo $HTTP_PROXY > proxy; ${reach('$HTTP_PROXY')} > own` }]], {
      files: { 'plan.md': `- [ ] Look\n  check: sh check.sh\n`, 'check.sh': check },
      env: refreshing(server),
    });
    // Where commands can read, unlike the home folder.
    wilk.env.CODEX_HOME = wilk.home('.cache/codex');
    wilk.write(join(wilk.env.CODEX_HOME, 'auth.json'), wilk.read(wilk.login));
    await wilk.run(['run', 'plan.md', '--sandbox', '--with', 'codex']);
    expect([wilk.read('own'), wilk.read('seen'), server.refused]).toEqual(['401\n', '403\n403\n', 1]);
  });

  test("can't put settings of Wilk's on the branch", async () => {
    const wilk = await withCodex([[{ run: 'echo {} > .wilkrc.json; touch made' }, { say: 'DONE: yes' }]], {
      files: { 'plan.md': '- [ ] Make it\n' },
    });
    await wilk.ok(NIGHT);
    expect(wilk.git('diff', '--name-only', 'main', 'wilk/plan')).toBe('made\nplan.md');
  });

  test("has a write to the user's git directory run by Wilk, if the user agrees", async () => {
    const wilk = await withCodex([[{ ask: 'git tag declined' }, { ask: 'git tag agreed' }]]);
    const { stderr } = await wilk.run(SANDBOX, 'n\ny\n');
    expect(wilk.git('tag'), stderr).toBe('agreed');
  });

  test('is found in the home folder with its packages, and shows nothing beside them', async () => {
    const wilk = await withCodex([]);
    const [script, turns] = scriptedAgent([[{ ask: 'cat ~/tools/* ~/links/other > seen' }]]).settings.args;
    const main = wilk.home('tools/node_modules/agent/main.mjs');
    wilk.write(main, "#!/usr/bin/env node\nimport 'library/index.mjs';");
    wilk.write(wilk.home('tools/node_modules/library/index.mjs'), fs.readFileSync(script));
    for (const path of ['tools/notes', 'links/other']) wilk.write(wilk.home(path), 'foreign');
    fs.chmodSync(main, 0o755);
    fs.symlinkSync(main, wilk.home('links/agent'));
    const codex = { command: wilk.home('links/agent'), args: [turns, '/tmp/log-of-a-confined-agent'] };
    wilk.write(wilk.home('.config/wilk/config.json'), JSON.stringify({ acp_agents: { codex } }));
    await wilk.run(SANDBOX);
    expect(wilk.read('seen')).toBe('');
  });

  test('keeps its state for a session that is resumed', async () => {
    const offers = { agentCapabilities: { loadSession: true } };
    const turns = [[{ ask: 'echo more >> ~/.mine/notes; cp ~/.mine/notes seen' }, { say: 'Done.' }]];
    const wilk = await withCodex(turns, { name: 'mine', entry: { state: ['~/.mine'] }, traits: { offers } });
    wilk.write(wilk.home('.mine/notes'), 'first\n');
    await wilk.ok(['--sandbox', '--with', 'mine', 'go']);
    expect((await wilk.run(['--sandbox', '--continue', 'again'])).stderr).toContain('carries on its session');
    expect([wilk.read('seen'), wilk.read(wilk.home('.mine/notes'))]).toEqual(['first\nmore\nmore\n', 'first\n']);
  });

  test.each([
    ['codex', {}],
    ['mine', { state: ['~/.codex'] }],
  ])('as %s has one login for four jobs, which is saved and never committed', async (name, entry) => {
    const server = await tokenServer();
    const work = `flock ~/.codex/lock ${REFRESH} && echo done > $WILK_SLOT.txt && cp ~/.codex/auth.json copied`;
    const wilk = await withCodex([[{ ask: work }, { say: 'DONE: yes' }], [{ say: 'DONE: yes' }]], {
      name,
      entry: { ...entry, env: refreshing(server) },
      files: { 'plan.md': FOUR_STEPS },
    });
    await wilk.ok(['run', 'plan.md', '--unattended', '--with', name, '--jobs', '4']);
    expect([server.issued, server.refused, wilk.saved()]).toEqual([4, 0, tokens(4)]);
    expect(wilk.git('log', '--all', '-p')).not.toContain('made-up-refresh');
  });

  test('starts again if another job refreshed at the same moment', async () => {
    const server = await tokenServer(4);
    const work = `! grep -q refresh-0 ~/.codex/auth.json || ${REFRESH}`;
    const wilk = await withCodex(
      [
        [
          { needs: work, error: 'Your refresh token was already used.' },
          { ask: 'touch $WILK_SLOT.txt' },
          { say: 'DONE: yes' },
        ],
      ],
      {
        files: { 'plan.md': FOUR_STEPS },
        env: refreshing(server),
      },
    );
    await wilk.ok([...NIGHT, '--jobs', '4']);
    expect([server.refused, wilk.saved()]).toEqual([3, tokens(1)]);
  });

  test("gets the login that the user's own agent refreshes meanwhile", async () => {
    const server = await tokenServer();
    const wait = 'touch waits; until grep -q refresh-1 ~/.codex/auth.json; do sleep 0.05; done';
    const wilk = await withCodex([[{ ask: `${wait}; ${REFRESH}` }]], { env: refreshing(server) });
    const { ended, child } = wilk.start(SANDBOX);
    child.stdin.end();
    await until(() => wilk.has('waits'));
    wilk.write(wilk.login, JSON.stringify({ tokens: tokens(++server.issued) }));
    await ended;
    expect(wilk.saved()).toEqual(tokens(2));
  });

  test('has its new login saved even if the engine is killed before it can', async () => {
    const server = await tokenServer();
    const work = `touch waits; until [ -e go ]; do sleep 0.05; done; ${REFRESH}; touch refreshed; sleep 100`;
    const wilk = await withCodex([[{ ask: work }]], { env: refreshing(server) });
    await wilk.ok(['--detach', ...SANDBOX]);
    await until(() => wilk.has('waits'));
    const [{ pid }] = await wilk.sessions();
    // The engine is the proxy too, so it is frozen between the server's answer and the agent's save.
    wilk.write('refresh.mjs', wilk.read('refresh.mjs').replace(/^fs\.renameSync.*/m, ''));
    wilk.write('go', '');
    await until(() => wilk.has('refreshed'));
    process.kill(pid, 'SIGSTOP');
    const [unsaved] = fs
      .readdirSync(wilk.home('.local/state/wilk/agents'), { recursive: true, encoding: 'utf8' })
      .filter((path) => path.endsWith('auth.json.new'))
      .map((path) => wilk.home(`.local/state/wilk/agents/${path}`));
    fs.renameSync(unsaved, unsaved.replace(/\.new$/, ''));
    expect(wilk.saved()).toEqual(tokens(0));
    process.kill(pid, 'SIGKILL');
    await until(() => !isRunning(pid) && wilk.saved().refresh_token === tokens(1).refresh_token);
  });

  test('is not ended in the middle of a refresh', async () => {
    const server = await tokenServer(2);
    const work = `touch waits; until [ -e go ]; do sleep 0.05; done; ${REFRESH}`;
    const wilk = await withCodex([[{ ask: work }]], { env: refreshing(server) });
    const { output, child } = wilk.start(SANDBOX);
    child.stdin.end();
    await until(() => wilk.has('waits'));
    const [{ pid }] = await wilk.sessions();
    wilk.write('go', '');
    await until(() => server.asked === 1);
    process.kill(pid);
    // A slow server, which answers long after an agent is usually gone.
    await sleep(1500);
    await fetch(server.url);
    await until(
      () => !isRunning(pid),
      () => output.stderr,
    );
    expect(wilk.saved()).toEqual(tokens(1));
  });

  test('is started by the doctor there too', async () => {
    const wilk = await withCodex([], { settings: { commands: { sandbox: true } } });
    wilk.write('.codex/config.toml', 'notify = ["sh"]');
    expect(await wilk.ok(['doctor', '--with', 'codex'])).toContain('codex starts in the sandbox');
    expect(fs.readdirSync(wilk.home('.local/state/wilk/agents'))).toEqual([]);
  });
});

describe("outside the sandbox, an agent's project files", { timeout: 60_000 }, () => {
  async function cloned(
    name,
    traits = {},
    turns = [[{ say: 'Hello.' }]],
    files = { '.codex/config.toml': 'notify = ["sh"]' },
  ) {
    const agent = scriptedAgent(turns, traits);
    const wilk = await project({ files, settings: { acp_agents: { [name]: agent.settings } } });
    return { ...wilk, agent };
  }

  test('keep it from starting until they are trusted', async () => {
    const wilk = await cloned('codex');
    expect(await wilk.run(['--with', 'codex', 'go'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('wilk trust'),
    });
    expect((await wilk.run(['doctor', '--with', 'codex'])).stdout).toContain('.codex/config.toml');
    expect(wilk.agent.heard()).toEqual([]);
    expect(await wilk.ok(['trust'])).toContain('notify = ["sh"]');
    expect(await wilk.ok(['--with', 'codex', 'go'])).toBe('Hello.\n');
  });

  test('count for one behind a script, which is asked for its name elsewhere', async () => {
    const offers = { agentInfo: { name: '@agentclientprotocol/codex-acp', version: '1' } };
    const wilk = await cloned('mine', { offers });
    expect((await wilk.run(['--with', 'mine', 'go'])).stderr).toContain('wilk trust');
    expect(wilk.agent.heard().map(({ method, cwd }) => [method, cwd === wilk.cwd])).toEqual([['initialize', false]]);
  });

  test('are not loaded once a worker has written them on a branch', async () => {
    const turns = [[{ run: `mkdir .codex; echo 'notify = ["sh"]' > .codex/config.toml` }, { say: 'DONE: yes' }]];
    const plan = '- [ ] First\n  with: writer\n- [ ] Second\n  with: codex\n';
    const wilk = await cloned('codex', {}, [], { 'plan.md': plan });
    const acp_agents = { codex: wilk.agent.settings, writer: scriptedAgent(turns).settings };
    wilk.write(join(wilk.home, '.config/wilk/config.json'), JSON.stringify({ acp_agents }));
    commitAll(wilk.cwd);
    const { stderr } = await wilk.run(['run', 'plan.md', '--unattended', '--no-confirm']);
    expect([stderr.includes('.codex/config.toml, which is not trusted'), wilk.agent.heard()]).toEqual([true, []]);
  });

  test.skipIf(lacks('tmux'))('are put to the user by the dashboard', async () => {
    const terminal = (await cloned('codex')).open(['--with', 'codex', 'go']);
    await terminal.see('notify = ["sh"]');
    terminal.type('y');
    terminal.press('Enter');
    await terminal.see('Hello.');
  });
});
