import { expect, test } from 'vitest';
import { commitAll } from '../support/git.ts';
import { say, sh, use } from '../support/model.ts';
import { stepAsked } from '../support/night.ts';
import { project } from '../support/project.ts';

const PLAN = `# Export orders as CSV

1. Export
   - [ ] Write each order as a row, with its customer and its total
     check: test -f rows
   - [ ] Quote the fields that hold a comma
     check: test -f rows
2. Numbers
   - [ ] Format the totals for a spreadsheet
     check: test -f totals
   - [ ] Document the format
     check: test -f notes
`;
const QUESTION = `Which mark is the decimal one? ${'It could be the full stop, or it could be the comma. '.repeat(4)}Say which.`;
const WORK = { 1.1: 'echo rows > rows', 1.2: 'true', 2.1: 'echo comma > totals', 2.2: 'touch notes' };

function worker(request) {
  const [stepId, last] = [stepAsked(request)!, request.messages.at(-1)];
  const step = { taskId: stepId[0], stepId };
  if (stepId === '2.1' && !JSON.stringify(request.messages).includes('Take the comma'))
    return last.role === 'tool'
      ? say('Blocked.')
      : use('plan', { ...step, action: 'update_task', status: 'BLOCKED', reason: QUESTION });
  if (/Do step/.test(last.content)) return sh(WORK[stepId]);
  return use('plan', {
    ...step,
    action: 'complete_step',
    reason: stepId === '1.1' ? 'I left refunds out.' : undefined,
  });
}

test(
  'one step is answered, one accepted and the branch landed, all from the report',
  { timeout: 180_000 },
  async () => {
    const wilk = await project({ files: { 'plan.md': PLAN }, script: worker });
    const git = commitAll(wilk.cwd);
    await wilk.run(['run', 'plan.md', '--unattended', '--no-confirm']);
    const screen = wilk.open(['--continue', '--no-confirm'], { columns: 80, rows: 24 });
    await screen.see(
      /Needs you[^]*Which mark[^]*which\.[^]*Merges cleanly into main[^]*Its worker: "I left refunds out\."/,
    );
    screen.press('C-l');
    await screen.see("can't land yet", 'Step 1.2 is doubted');
    screen.press('Escape');
    await screen.see('Needs you');
    screen.press('Down');
    await screen.see('type a reply to step 1.2', '^A accept');
    screen.press('Down');
    await screen.see('type a reply to step 2.1');
    screen.enter('Take the comma');
    await screen.see(/3\/4|4 of 4/, '4 of 4 landed', 'Merges cleanly');
    screen.enter('/diff 1.2');
    await screen.see('Step 1.2', '^A accept');
    screen.press('C-a');
    await screen.see('you accepted');
    await screen.seeNo(/Needs you|stopped/);
    screen.press('C-l');
    await screen.see('Land it?');
    screen.enter('y');
    await screen.see('Merged into main');
    expect([wilk.read('totals'), git('branch', '--list', 'wilk/*')]).toEqual(['comma\n', '']);
  },
);
