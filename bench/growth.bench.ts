import { execa } from 'execa';
import { statSync } from 'node:fs';
import { test as bench } from 'vitest';
import { echoCalls, saveSession } from '../test/support/journals.ts';
import { WILK, project } from '../test/support/project.ts';
import { megabytes, report } from './measure.ts';
import { READY, openPty } from './pty.ts';

/** Runs a plan of `run:` steps, ten to a task. Gives the kB of its output, and of its journal. */
async function runSteps(count: number, command: (n: number) => string, flag: string) {
  const step = (_, n: number) => `${n % 10 ? '' : `## Task ${n}\n`}- [ ] Step ${n}\n  run: ${command(n)}\n`;
  const wilk = await project({ files: { 'plan.md': Array.from({ length: count }, step).join('') } });
  const output = await wilk.ok(['run', 'plan.md', '--no-confirm', flag]);
  const [{ id }] = await wilk.sessions();
  return { output: output.length / 1000, journal: statSync(wilk.journal(id)).size / 1000 };
}

bench('plan changes', async () => {
  const printed = async (count: number) => (await runSteps(count, () => 'true', '--json')).output;
  const measure = async () => [(await printed(600)) / (await printed(60))];
  await report({ '`run --json`, 600 steps against 60: times the output': 'about 10' }, measure, 1);
});

bench('journal', async () => {
  const reword = (n: number) => `sed -i 's/Step ${n + 1}$/& reworded/' plan.md`;
  const written = async (count: number) => (await runSteps(count, reword, '--plain')).journal;
  const measure = async () => [(await written(600)) / (await written(60))];
  await report({ '600 steps that edit the plan, against 60: times the journal': 'about 10' }, measure, 1);
});

const TRACE = '  at a line of a stack trace (in <some> file.js:12:34), as a failing test prints\n'.repeat(53);

bench.each([
  [50_000, () => TRACE],
  [388_000, undefined],
])('large journal of %i calls', async (calls, output) => {
  const wilk = await project();
  saveSession(wilk, 'large', { more: echoCalls(calls, output) });
  // `maxRSS` would count this process's memory, from before the fork's exec.
  const peak = `/VmHWM:\\s*(\\d+)/.exec(require('fs').readFileSync('/proc/self/status', 'utf8'))[1]`;
  wilk.write('peak.cjs', `process.on('exit', () => console.error(${peak}));`);
  const exported = async (format: string) => {
    const args = ['-r', './peak.cjs', WILK[1], 'tasks', 'export', '--output', `out.${format}`];
    const { stderr } = await execa(WILK[0], args, { cwd: wilk.cwd, env: wilk.env, extendEnv: false });
    return Number(stderr) / 1024;
  };
  const size = `${Math.round(statSync(wilk.journal('large')).size / 1e6)} MB journal of ${calls.toLocaleString('en')} calls`;
  const measure = async () => [Math.max(await exported('json'), await exported('md'), await exported('html'))];
  await report({ [`Exporting a ${size}, in any format: peak MB`]: '200' }, measure, 1);
  const replay = async () => {
    const pty = openPty([...WILK, 'tasks', 'replay'], wilk);
    await pty.written(READY);
    await pty.written('Replay');
    pty.type(']]');
    await pty.written(`${calls - 1}`);
    return [megabytes(pty.pid, 'VmHWM')];
  };
  await report({ 'Replaying it to the end: peak MB': '200' }, replay, 1);
});
