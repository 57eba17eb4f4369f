import { setTimeout as sleep } from 'node:timers/promises';
import { test as bench } from 'vitest';
import { commitAll } from '../test/support/git.ts';
import { WILK, project } from '../test/support/project.ts';
import { megabytes, percentile, report } from './measure.ts';
import { openPty } from './pty.ts';
import { echoTimes, streamedReply } from './session.ts';

function independentSteps(count: number, ...lines: string[]) {
  const steps = Array.from({ length: count }, (_, n) => [`   - [ ] [P] Step ${n}`, ...lines].join('\n     '));
  return `1. Work\n${steps.join('\n')}\n`;
}

bench('jobs', () =>
  report('With 16 jobs streaming: key echo p99 ms / MB for each job past the first', '16 / 10', async () => {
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
  await report('The report of 500 landed steps: ms', '1,000', async () => {
    const start = performance.now();
    await wilk.ok(['tasks', 'report']);
    return [performance.now() - start];
  });
});
