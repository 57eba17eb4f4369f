import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { test as bench } from 'vitest';
import { scriptedAgent } from '../test/support/acp.ts';
import { echoCalls, saveSession } from '../test/support/journals.ts';
import { say, sh, use } from '../test/support/model.ts';
import { WILK, project } from '../test/support/project.ts';
import { percentile, report } from './measure.ts';
import { READY, openPty } from './pty.ts';
import { echoTimes, streamedReply, warmSession } from './session.ts';

const range = (length: number) => Array.from({ length }, (_, n) => n);

async function timed(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return [performance.now() - start];
}

/** About 1.5 kB each, with words that only some of them share. */
function sourceFiles(count: number) {
  const text = (n: number) =>
    range(20).map(
      (line) => `export function handle${line}Item${n % 97}(order) { return refund(order, ${n}); } // retries\n`,
    );
  return Object.fromEntries(range(count).map((n) => [`src/${n % 100}/${n}.js`, text(n).join('')]));
}

const durationsOf = async (wilk, toolName: string): Promise<number[]> =>
  (await wilk.exported()).nodes
    .filter((node) => node.toolName === toolName)
    .map(({ startTime, endTime }) => endTime - startTime);

bench('plan', async () => {
  const steps = range(5000).map(
    (n) => `${n % 10 ? '' : `## Task ${n}\n`}- [ ] Step ${n} of [a file](src/${n}.ts)\n  check: test -f ${n}\n`,
  );
  const wilk = await project({ files: { 'plan.md': steps.join('') } });
  await report({ '`plan show --json` on 5,000 steps: ms': '1,000' }, () =>
    timed(() => wilk.ok(['plan', 'show', 'plan.md', '--json'])),
  );
});

bench('attach', async () => {
  const wilk = await project();
  saveSession(wilk, 'long', { more: echoCalls(25_000) });
  await wilk.sessions();
  await report({ 'Attaching to 100,000 events: ms': '1,000' }, async () => {
    const pty = openPty([...WILK, 'attach'], wilk);
    const start = await pty.written(READY);
    return [(await pty.written('24999')) - start];
  });
});

bench('list', async () => {
  const wilk = await project();
  for (const n of range(1000)) saveSession(wilk, `session${n}`);
  await wilk.sessions();
  await report({ 'Listing 1,000 sessions: ms': '300' }, () => timed(wilk.sessions));
});

bench('checkpoint', async () => {
  const wilk = await project({
    files: sourceFiles(10_000),
    script: [...range(9).map((n) => sh(`touch ../outside-${n}`)), say('Done.')],
  });
  execFileSync('git', ['init', '-q'], wilk);
  // git reads again any file that is as new as its index.
  await sleep(2000);
  await wilk.ok(['--no-confirm', 'go']);
  const calls = (await wilk.exported()).nodes.filter(({ toolName }) => toolName === 'shell_exec');
  const gaps = calls.slice(1).map(({ endTime }, n) => endTime - calls[n].endTime);
  await report(
    { 'A checkpoint of 10,000 unchanged files (half of a call that takes two): ms': '100' },
    async () => [percentile(gaps, 0.5) / 2],
    1,
  );
});

bench('rag', async () => {
  const script = range(6).map((n) => use('rag_search', { query: `refund of item ${n} is retried` }));
  const wilk = await project({ files: sourceFiles(5000), script });
  await wilk.ok(['go']);
  const [first, ...later] = await durationsOf(wilk, 'rag_search');
  await report(
    { '`rag_search` in 5,000 files, the first query: ms': '5,000', 'A later query: ms': '100' },
    async () => [first, percentile(later, 0.5)],
    1,
  );
});

bench('agents', () =>
  report({ 'Key echo while eight agents stream: p99 ms': '16' }, async () => {
    const files = Object.fromEntries(
      range(8).map((n) => [`.wilk/agents/a${n}.md`, '---\ndescription: Looks\n---\nLook.']),
    );
    const { pty, turn } = await warmSession((_, number) => (number < 8 ? streamedReply() : say('Done.')), { files });
    const ended = turn(
      `${range(8)
        .map((n) => `@a${n}`)
        .join(' ')} go`,
    );
    await sleep(500);
    const times = await echoTimes(pty);
    await ended;
    return [percentile(times, 0.99)];
  }));

bench('file list', async () => {
  // Each of these is the only match of one key, and has a letter that is written only when the list shows it.
  const rare = range(24).map((n) => [0x3b1 + n, 0x430 + n].map((code) => String.fromCharCode(code)));
  const names = [...range(100_000), ...rare.map((letters) => letters.join('-'))];
  const files = Object.fromEntries(names.map((name, n) => [`src/part${n % 1000}/request-handler-${name}.ts`, '']));
  const { pty } = await warmSession(() => say('Done.'), { files });
  const [listed, opened] = [pty.written('.ts'), performance.now()];
  pty.type('@handler-');
  const first = (await listed) - opened;
  const times: number[] = [];
  for (const [key, shown] of range(4).flatMap(() => rare)) {
    await sleep(50);
    const [narrowed, start] = [pty.written(shown), performance.now()];
    pty.type(key);
    times.push((await narrowed) - start);
    pty.type('\x7f');
  }
  await report(
    { 'The `@` list in 100,000 files, first shown: ms': '2,000', 'The same after a key: p95 ms': '16' },
    async () => [first, percentile(times, 0.95)],
    1,
  );
});

bench('other agent', async () => {
  const calls = 500;
  const asked = range(calls).map((n) => ({ ask: `echo ${n}`, pretends: true }));
  await report({ [`Another agent's call, asked and allowed by a rule, over ${calls}: ms for each`]: '5' }, async () => {
    const other = scriptedAgent([asked]).settings;
    const wilk = await project({ settings: { acp_agents: { other }, commands: { allow: ['echo'] } } });
    await wilk.ok(['--with', 'other', 'go']);
    const nodes = (await wilk.exported()).nodes.filter(({ toolName }) => toolName === 'shell_exec');
    return [(nodes.at(-1).endTime - nodes[0].startTime) / calls];
  });
});
