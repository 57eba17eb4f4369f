import { expect, test } from 'vitest';
import { echoCalls, saveSession } from '../support/journals.ts';
import { project } from '../support/project.ts';

test('a journal larger than the heap is exported, expanded and replayed', async () => {
  const wilk = await project({ env: { NODE_OPTIONS: '--max-old-space-size=24' } });
  saveSession(wilk, 'large', { more: echoCalls(150, (n) => `${'x'.repeat(200_000)}\nend-${n}`) });
  expect((await wilk.exported()).nodes).toHaveLength(151);
  for (const format of ['md', 'html']) {
    await wilk.ok(['tasks', 'export', '--output', `out.${format}`]);
    expect(wilk.read(`out.${format}`).match(/end-\d+/g)).toHaveLength(150);
  }
  expect((await wilk.ok(['tasks', 'expand'])).match(/end-\d+/g)).toHaveLength(150);
  const terminal = wilk.open(['tasks', 'replay', '--speed', '256']);
  await terminal.see('Replay ended');
  await terminal.see('end-149');
});

test('so is one of more calls than the heap could hold whole', async () => {
  const wilk = await project({ env: { NODE_OPTIONS: '--max-old-space-size=28' } });
  saveSession(wilk, 'long', { more: echoCalls(40_000) });
  await wilk.ok(['tasks', 'export', '--output', 'out.html']);
  expect(wilk.read('out.html').match(/<pre>call \d+</g)).toHaveLength(40_000);
});

/** As docs/command-line.md says to. */
function applied({ tasks }, lines) {
  for (const line of lines) {
    tasks.length = line.taskCount;
    for (const { index, stepCount, steps, ...fields } of line.tasks) {
      tasks[index] = { ...fields, steps: tasks[index]?.steps.slice(0, stepCount) ?? [] };
      for (const { index: at, ...step } of steps) tasks[index].steps[at] = step;
    }
  }
  return { checks: lines.at(-1).checks, tasks };
}

test('--json prints each step a few times, and its changes add up to the last plan', async () => {
  const steps = Array.from({ length: 12 }, (_, n) => `- [ ] Step ${n}\n  run: true\n`).join('');
  const edit = "sed -i '/^## Dropped/,$d; /^- . . Spare/,+1d' plan.md";
  const plan = `## First\n- [ ] Edit\n  run: ${edit}\n${steps}- [ ] Spare\n  run: true\n## Dropped\n- [ ] Never\n  run: false\n`;
  const wilk = await project({ files: { 'plan.md': plan } });
  const output = await wilk.ok(['run', 'plan.md', '--no-confirm', '--json']);
  const lines = output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const [first, ...changes] = lines.filter(({ type }) => type.startsWith('plan'));
  const last = changes.pop();
  expect([last, ...new Set(changes.map(({ type }) => type))]).toEqual([lines.at(-2), 'plan_change']);
  expect(last.plan.tasks).toMatchObject([{ status: 'COMPLETED', steps: { length: 13 } }]);
  expect(applied(first.plan, changes)).toEqual(last.plan);
  expect(JSON.stringify(changes).match(/"Step 11"/g)!.length).toBeLessThanOrEqual(4);
});
