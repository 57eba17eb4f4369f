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
function applied(lines) {
  const tasks: { steps: object[] }[] = [];
  for (const line of lines) {
    tasks.length = line.taskCount;
    for (const { index, stepCount, steps, ...fields } of line.tasks) {
      tasks[index] = { ...fields, steps: tasks[index]?.steps.slice(0, stepCount) ?? [] };
      for (const { index: at, ...step } of steps) tasks[index].steps[at] = step;
    }
  }
  return { checks: lines.at(-1).checks, tasks };
}

test('--plan-changes prints each step a few times, and adds up to the plan that --json prints whole', async () => {
  const steps = Array.from({ length: 12 }, (_, n) => `- [ ] Step ${n}\n  run: true\n`).join('');
  const edit = "sed -i '/^## Dropped/,$d; /^- . . Spare/,+1d' plan.md";
  const plan = `## First\n- [ ] Edit\n  run: ${edit}\n${steps}- [ ] Spare\n  run: true\n## Dropped\n- [ ] Never\n  run: false\n`;
  const [whole, changes] = await Promise.all(
    ['--json', '--plan-changes'].map(async (flag) => {
      const wilk = await project({ files: { 'plan.md': plan } });
      const output = await wilk.ok(['run', 'plan.md', '--no-confirm', flag]);
      const lines = output.trim().split('\n');
      return lines.map((line) => JSON.parse(line)).filter(({ type }) => type.startsWith('plan'));
    }),
  );
  expect(new Set(whole.map(({ type }) => type))).toEqual(new Set(['plan']));
  expect(whole.at(-1).plan.tasks).toMatchObject([{ status: 'COMPLETED', steps: { length: 13 } }]);
  const distinct = whole.filter((line, at) => JSON.stringify(line) !== JSON.stringify(whole[at - 1]));
  expect(changes.map((_, at) => applied(changes.slice(0, at + 1)))).toEqual(distinct.map((line) => line.plan));
  expect(JSON.stringify(changes).match(/"Step 11"/g)!.length).toBeLessThanOrEqual(4);
});
