import { mkdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { test as bench } from 'vitest';
import { parsePlan } from '../src/plan/index.ts';
import { commitAll } from '../test/support/git.ts';
import { saveSession } from '../test/support/journals.ts';
import { WILK, project } from '../test/support/project.ts';
import { megabytes, percentile, report } from './measure.ts';
import { READY, openPty } from './pty.ts';
import { echoTimes, streamedReply } from './session.ts';

function independentSteps(count: number, ...lines: string[]) {
  const steps = Array.from({ length: count }, (_, n) => [`   - [ ] [P] Step ${n}`, ...lines].join('\n     '));
  return `1. Work\n${steps.join('\n')}\n`;
}

bench('jobs', () =>
  report({ 'Key echo while 16 jobs stream: p99 ms': '16', 'Each job past the first: MB': '10' }, async () => {
    const streaming = async (jobs: number) => {
      const wilk = await project({ files: { 'plan.md': independentSteps(jobs) }, script: streamedReply });
      commitAll(wilk.path('.'));
      const pty = openPty([...WILK, 'run', 'plan.md', '--no-confirm', '--jobs', `${jobs}`], wilk);
      while (wilk.model.requests.length < jobs) await sleep(50);
      // Selects a step, so that its reply is drawn as it comes.
      pty.type('\x1b[B');
      await sleep(300);
      const figures = [percentile(await echoTimes(pty), 0.99), megabytes(pty.pid)];
      await wilk.ok(['tasks', 'stop']);
      return figures;
    };
    const [[, alone], [echo, together]] = [await streaming(1), await streaming(16)];
    return [echo, (together - alone) / 15];
  }));

bench('report', async () => {
  const wilk = await project({ files: { 'plan.md': independentSteps(500, 'run: echo >> log', 'check: true') } });
  commitAll(wilk.path('.'));
  await wilk.ok(['run', 'plan.md', '--no-confirm', '--branch', 'night']);
  await report({ 'The report of 500 landed steps: ms': '1,000' }, async () => {
    const start = performance.now();
    await wilk.ok(['tasks', 'report']);
    return [performance.now() - start];
  });
});

bench('board', async () => {
  const wilk = await project();
  for (let number = 0; number < 10; number++) {
    const cwd = wilk.path(`project-${number}`);
    mkdirSync(cwd);
    const git = commitAll(cwd);
    const commit = (file: string, text: string) => {
      wilk.write(`${cwd}/${file}`, text);
      git('add', '-A');
      git('commit', '-qm', text);
    };
    for (let night = 0; night < 20; night++) {
      const name = `wilk/night-${night}`;
      git('switch', '-qc', name, 'main');
      commit(`file-${night}`, name);
      const more = [
        { type: 'branch', name, sandbox: true, earlier: { ms: 0 } },
        { type: 'branch_work', base: 'main', tip: git('rev-parse', 'HEAD') },
        { type: 'plan', plan: parsePlan(independentSteps(20)) },
      ];
      saveSession({ ...wilk, cwd }, `${number}-${night}`, { more });
    }
    git('switch', '-q', 'main');
    commit('file-0', 'In conflict with the first night');
  }
  // An engine leaves a summary beside its journal. Here the first listing does.
  await wilk.ok(['tasks', 'list']);
  await report(
    { 'The board with 200 branches in 10 projects: ms': '500', 'The same with what git says of each: ms': '1,000' },
    async () => {
      const pty = openPty([...WILK, 'tasks'], wilk);
      const [start, ...times] = await Promise.all([READY, 'night-', 'conflict'].map(pty.written));
      pty.close();
      return times.map((time) => time - start);
    },
  );
});
