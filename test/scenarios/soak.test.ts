import { expect, test } from 'vitest';
import { say, sh, type Reply } from '../support/model.ts';
import { project } from '../support/project.ts';
import { lacks } from '../support/programs.ts';
import { until } from '../support/until.ts';
import { sessionThatIs } from '../support/viewer.ts';

const [EARLY, LATE, IN_A_REPLY, LINES_READ] = [1000, 5000, 10, 30];
const LINES = Array.from({ length: LATE + LINES_READ }, (_, n) => `line ${n + 1}: ${'word '.repeat(18)}\n`);

// Preloaded into every process. A second collection frees what the first one's finalisers let go.
const PROBE = `const fs = require('node:fs');
fs.writeFileSync('pid ' + process.argv[2], String(process.pid));
process.on('SIGURG', () => {
  gc();
  gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  fs.appendFileSync('heaps', heapUsed + arrayBuffers + '\\n');
});`;

/** A remark, a command and nine reads of 3 kB. */
function work(made: number): Reply {
  const reads = Array.from({ length: IN_A_REPLY - 1 }, (_, n): [string, unknown] => [
    'file_read',
    { path: 'long.txt', offset: made + n + 1, limit: LINES_READ },
  ]);
  return {
    text: `After ${made} calls. ${'More words. '.repeat(80)}`,
    calls: [...sh(`seq ${made} 9 7000`).calls!, ...reads],
  };
}

test.skipIf(lacks('tmux'))(
  'memory stays flat through 5,000 calls, and the first of them can still be read',
  async () => {
    let made = 0;
    const asked = new Set<number>();
    const wilk = await project({
      files: { 'long.txt': LINES.join(''), 'probe.cjs': PROBE },
      settings: { context_window: 60_000, commands: { allow: ['seq'] } },
      script: ({ tools, tool_choice: choice }, number) => {
        wilk.model.requests[number] = undefined;
        if (!tools || choice) return say('Summary.');
        // A question holds every process still for a measurement.
        if ((made === EARLY && !asked.has(made)) || made === LATE) return sh(`true ${asked.add(made).size}`);
        return work((made += IN_A_REPLY) - IN_A_REPLY);
      },
    });
    wilk.env.NODE_OPTIONS = '--expose-gc --require ./probe.cjs';
    const heaps = () => (wilk.has('heaps') ? wilk.read('heaps').split('\n').slice(0, -1).map(Number) : []);
    const heapOf = (firstArgument: string) => {
      const count = heaps().length;
      process.kill(Number(wilk.read(`pid ${firstArgument}`)), 'SIGURG');
      return until(() => heaps()[count]);
    };
    const terminal = wilk.open(['go']);
    await terminal.see('After');
    const follower = wilk.start(['attach']);
    const measure = async (question: string) => {
      await until(() => follower.output.stderr.includes(`$ ${question}`), `${question} was never asked`, 100_000);
      await terminal.see(`$ ${question}`);
      return { engine: await heapOf('--engine'), dashboard: await heapOf('go'), plain: await heapOf('attach') };
    };

    const early = await measure('true 1');
    terminal.enter('n');
    const late = await measure('true 2');
    const bytesPerCall = (side: string) => (late[side] - early[side]) / (LATE - EARLY);
    // Each call brings 3,000 bytes. The dashboard keeps its row's head, and the rest is code that V8 goes on compiling.
    expect(bytesPerCall('engine')).toBeLessThan(500);
    expect(bytesPerCall('plain')).toBeLessThan(500);
    expect(bytesPerCall('dashboard')).toBeLessThan(1100);

    terminal.press('C-f');
    terminal.type('line 1: word');
    await terminal.see('1 line 1: word', '2 line 2: word');

    await wilk.ok(['tasks', 'stop']);
    await wilk.ok(['--continue', '--detach', 'on']);
    await sessionThatIs(wilk, 'waiting');
    expect(await heapOf('--engine')).toBeLessThan(late.engine);
  },
  240_000,
);
