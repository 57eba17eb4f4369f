import { execFile, execFileSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { test as bench } from 'vitest';
import { batchedPlan, cacheBreaks } from '../test/support/cost.ts';
import { say, sh } from '../test/support/model.ts';
import { project } from '../test/support/project.ts';
import { cpuMs, megabytes, percentile, report } from './measure.ts';
import { echoTimes, installTarball, streamedReply, warmSession } from './session.ts';

const diskMegabytes = (folder: string) => parseInt(execFileSync('du', ['-sk', folder], { encoding: 'utf8' })) / 1024;
const oneCommand = (command: string) => (_, number: number) => (number ? say('Done.') : sh(command));

bench('idle', () =>
  report(
    { 'Idle after one turn: MB': '125', 'Idle for 10 s: CPU ms': '10', 'Idle for 10 s: terminal kB': '0' },
    async () => {
      const { pty } = await warmSession(() => say(''));
      await sleep(1000);
      const [memory, cpu, bytes] = [megabytes(pty.pid), cpuMs(pty.pid), pty.bytes];
      await sleep(10_000);
      return [memory, cpuMs(pty.pid) - cpu, (pty.bytes - bytes) / 1000];
    },
  ));

bench('waiting', () =>
  report({ 'Waiting on `sleep 10`: terminal kB': '5' }, async () =>
    (await (await warmSession(oneCommand('sleep 10'))).turn()).slice(1),
  ));

bench('echo', () =>
  report({ 'Key echo while a reply streams: p99 ms': '10' }, async () => {
    const { pty, turn } = await warmSession(streamedReply);
    const ended = turn();
    await sleep(500);
    const times = await echoTimes(pty);
    await ended;
    return [percentile(times, 0.99)];
  }));

bench('stream', () =>
  report(
    { 'Streaming 2,000 tokens of Markdown at 200 a second: terminal kB': '100', 'The same: CPU ms': '900' },
    async () => {
      const { pty, turn } = await warmSession(streamedReply);
      const cpu = cpuMs(pty.pid);
      const [, kilobytes] = await turn();
      return [kilobytes, cpuMs(pty.pid) - cpu];
    },
  ));

bench('flood', () =>
  report(
    { "200 MB of a command's output: s": '1', 'The same: peak MB': '180', 'The same: MB left on disk': '10' },
    async () => {
      const { pty, turn, wilk } = await warmSession(oneCommand('yes | head -c 200000000'));
      const [seconds] = await turn();
      return [seconds, megabytes(pty.pid, 'VmHWM'), diskMegabytes(wilk.sessionsFolder)];
    },
  ));

/** Seconds that bare Node takes for the same calls, against the same scripted model. */
async function bareCalls(calls: number) {
  const wilk = await project({
    script(_, number) {
      wilk.model.requests[number] = undefined;
      return sh(`echo call ${number + 1}`);
    },
  });
  return Number(
    (await promisify(execFile)(process.execPath, [resolve('bench/bare-agent.mjs'), `${calls}`], wilk)).stdout,
  );
}

bench.each([
  [500, '6', '150'],
  [5000, '60', '1,500'],
])('%i calls', (calls, seconds, kilobytes) =>
  report(
    {
      [`${calls.toLocaleString('en')} \`echo\` calls in a row: s`]: seconds,
      'The same: terminal kB': kilobytes,
      'The same: MB at the end': '',
      'The same in bare Node: s': '',
    },
    async () => {
      let made = 0;
      const script = ({ tools }) => (tools && made < calls ? sh(`echo call ${++made}`) : say('Done.'));
      const { pty, turn } = await warmSession(script, { settings: { context_window: 32_000 } });
      return [...(await turn()), megabytes(pty.pid), await bareCalls(calls)];
    },
    calls > 500 ? 1 : undefined,
  ),
);

bench('first request', async () => {
  const wilk = await project({ script: [], settings: { web: { provider: 'searxng', url: 'http://127.0.0.1:9' } } });
  await wilk.ok(['hello']);
  await report(
    {
      "First request with every built-in tool, without the project's picture: tokens, at 4 bytes of JSON each": '1,800',
    },
    async () => [JSON.stringify(wilk.model.requests[0]).replace(/When this session began[^"]*/, '').length / 4],
    1,
  );
});

bench('requests for a plan', async () => {
  const { files, script } = batchedPlan(4);
  const wilk = await project({ files, script });
  await wilk.ok(['run', 'plan.md', '--no-confirm']);
  const { requests } = wilk.model;
  await report(
    { 'A four-step plan, each edit sent with its claim: requests': '5', 'Those that miss the prompt cache': '0' },
    async () => [requests.length, cacheBreaks(requests)],
    1,
  );
});

bench('installed', async () => {
  const folder = installTarball();
  await report({ 'Installed: MB': '20' }, async () => [diskMegabytes(join(folder, 'lib'))], 1);
});
