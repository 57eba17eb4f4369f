import { expect, test } from 'vitest';
import { say, sh, use } from '../support/model.ts';
import { project } from '../support/project.ts';
import { sessionThatIs } from '../support/viewer.ts';
import { until } from '../support/until.ts';

const CALLS = 120;
const CALL_BYTES = 40_000;
const PROBE = `process.on('SIGUSR2', () => {
  gc();
  require('node:fs').appendFileSync('heaps', process.memoryUsage().heapUsed + '\\n');
});`;

test("an engine doesn't keep what its calls read, nor does one that resumes the session", async () => {
  let made = 0;
  const wilk = await project({
    files: { 'long.txt': `${'word '.repeat(39)}\n`.repeat(CALL_BYTES / 196 + CALLS), 'probe.cjs': PROBE },
    settings: { context_window: 100_000 },
    // A command's question holds the engine still for a measurement.
    script: ({ tools }, number) => {
      wilk.model.requests[number] = undefined;
      if (!tools) return say('Summary.');
      return ++made === 30 || made > 30 + CALLS ? sh('true') : use('file_read', { path: 'long.txt', offset: made });
    },
  });
  wilk.env.NODE_OPTIONS = '--expose-gc --require ./probe.cjs';
  const heaps = () => (wilk.has('heaps') ? wilk.read('heaps').split('\n').slice(0, -1).map(Number) : []);
  const measure = async () => {
    const count = heaps().length;
    await sessionThatIs(wilk, 'waiting');
    process.kill((await wilk.sessions())[0].pid, 'SIGUSR2');
    return until(() => heaps()[count]);
  };

  await wilk.ok(['--detach', 'go']);
  const early = await measure();
  await wilk.ok(['tasks', 'deny']);
  const late = await measure();
  await wilk.ok(['tasks', 'stop']);
  await wilk.ok(['--continue', '--detach', 'on']);
  const resumed = await measure();

  const read = (await wilk.ok(['tasks', 'expand', '--all'])).length;
  expect(read).toBeGreaterThan((CALLS * CALL_BYTES) / 2);
  expect(Math.max(late, resumed) - early).toBeLessThan(read / 3);
});
