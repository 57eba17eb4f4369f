import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { make, numbered, touch, worker } from '../run/branch/session.ts';
import { gate } from '../support/gate.ts';
import { commitAll } from '../support/git.ts';
import { refuse } from '../support/model.ts';
import { isRunning, lacks } from '../support/programs.ts';
import { WILK, project } from '../support/project.ts';
import { until } from '../support/until.ts';

const NIGHT = ['run', 'plan.md', '--unattended'];
const UNCONFINED = [...NIGHT, '--no-confirm'];
const TWO = { 'plan.md': numbered({ One: [make('a')], Two: [make('b')] }) };

async function repository(options) {
  const wilk = await project(options);
  return { ...wilk, git: commitAll(wilk.cwd) };
}

describe('--detach', () => {
  test('stays until the first reply, and tells of work in the file that is no step', async () => {
    const [reply, work] = [gate(), worker({ 1.1: ['sleep 60'] })];
    const files = { 'plan.md': `${TWO['plan.md']}\n<task>Sweep up</task>\n- [?] Odd\n` };
    const wilk = await repository({ files, script: (request) => reply.wait().then(() => work(request)) });
    const { child, output, ended } = wilk.start([...UNCONFINED, '--detach']);
    await until(() => wilk.model.requests.length && /Waiting for the first reply/.test(output.stderr));
    expect(child.exitCode).toBe(null);
    reply.open();
    expect(await ended).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^\w+\n$/),
      stderr: expect.stringMatching(/Unattended on wilk\/plan[^]*NOT confined[^]*⚠ plan\.md:\d+: .*--from/),
    });
  });

  test.each([
    [
      'a key that is refused',
      refuse(401, { error: 'Wrong key given: sk-te**89' }),
      1,
      /HTTP 401: Wrong key given\)/,
      false,
    ],
    ['a rate limit', refuse(429, { error: 'Slow down' }, { 'retry-after': '1800' }), 0, /⚠ .*Slow down/, true],
  ])('tells of %s', async (_name, reply, code, words, goesOn) => {
    const wilk = await repository({ files: TWO, script: () => reply });
    expect(await wilk.run([...UNCONFINED, '--detach'])).toMatchObject({ code, stderr: expect.stringMatching(words) });
    expect((await wilk.sessions())[0].status === 'running').toBe(goesOn);
  });

  test('exits 2 for a night that is doomed, as plain mode does', async () => {
    const wilk = await repository({ files: TWO, script: [] });
    for (const flag of ['--detach', '--plain'])
      expect((await wilk.run([...UNCONFINED, flag, '--check', 'no-runner'])).code).toBe(2);
  });
});

describe.skipIf(lacks('bwrap') || lacks('npm'))('in the sandbox', () => {
  const files = { ...TWO, 'package.json': '{ "scripts": { "test": "true", "lint": "false" } }' };

  test.skipIf(lacks('tmux'))('--dry-run fits one screen, with the host that packages come from', async () => {
    const env = { APP_TOKEN: 'made-up-0123456789' };
    const wilk = await repository({
      files: { ...files, '.npmrc': 'registry=https://packages.example:8443/npm/\n' },
      script: [],
      env,
    });
    const argv = ['sh', '-c', '"$@"; echo "Exit $?"; read _', 'sh', ...WILK, 'run', 'plan.md', '--dry-run'];
    await wilk
      .open([], { columns: 80, rows: 24, argv })
      .see(
        'Unattended on wilk/plan',
        'npm test (',
        'APP_TOKEN',
        '--allow-host packages.example:8443',
        '"npm run lint" is left out',
        'Exit 0',
      );
    expect([wilk.model.requests.length, wilk.git('branch', '--list', 'wilk/*')]).toEqual([0, '']);
  });

  test("a package manager that can't start dooms the night, and the doctor says so", async () => {
    const wilk = await repository({ files: { ...files, 'pnpm-lock.yaml': '' }, script: [] });
    wilk.write(join(wilk.home, 'bin/pnpm'), '#!/bin/sh\necho "Error: no network to fetch pnpm" >&2; exit 1\n');
    fs.chmodSync(join(wilk.home, 'bin/pnpm'), 0o755);
    wilk.env.PATH = `${wilk.home}/bin:${wilk.env.PATH}`;
    const fault = /pnpm can't start in the sandbox \(Error: no network to fetch pnpm\)/;
    expect(await wilk.run([...NIGHT, '--detach'])).toMatchObject({ code: 2, stderr: expect.stringMatching(fault) });
    expect(await wilk.run(['doctor'])).toMatchObject({ code: 1, stdout: expect.stringMatching(fault) });
  });
});

test('a kill while packages are copied does not harm the next launch', async () => {
  const packages = Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`node_modules/p${n % 50}/${n}.js`, '']));
  const whole = 'check: test "$(find node_modules/ -type f | wc -l)" = 3000';
  const files = {
    ...packages,
    '.gitignore': 'node_modules\n',
    'plan.md': numbered({ One: [touch('a').with(1, whole)] }),
  };
  const wilk = await repository({ files });
  const { child, ended } = wilk.start(UNCONFINED);
  const branches = join(wilk.home, '.local/state/wilk/branches');
  const engine = await until(() => {
    const [folder] = fs.existsSync(branches) ? fs.readdirSync(branches) : [];
    const isCopying = folder && fs.existsSync(join(branches, folder, '1/project/node_modules'));
    return isCopying && parseInt(fs.readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, 'utf8'));
  });
  process.kill(engine, 'SIGKILL');
  await ended;
  await until(() => !isRunning(engine));
  await wilk.ok(UNCONFINED);
  expect(wilk.git('ls-tree', '--name-only', 'wilk/plan')).toBe('.gitignore\na\nplan.md');
});
