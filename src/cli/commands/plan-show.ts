import { formatPlan } from '../../plan/format.ts';
import { loadPlan } from '../../plan/load.ts';
import { tally } from '../../plan/queries.ts';
import { publicPlan } from '../../report/public-json.ts';
import { plural } from '../../text/format.ts';
import { reveal } from '../../text/sanitise.ts';
import { describeWarnings, noItemsIn, readPlanFile } from '../../run/file/read.ts';

export async function showPlan(file: string, { json }: { json?: boolean }): Promise<void> {
  const reading = readPlanFile(file, file);
  const plan = loadPlan(reading, Date.now());
  const remarks = [...describeWarnings(file, reading), ...(plan.tasks.length ? [] : [noItemsIn(file)])];
  for (const remark of remarks) process.stderr.write(`${reveal(remark)}\n`);
  if (json) process.stdout.write(`${JSON.stringify(publicPlan(plan), null, 2)}\n`);
  else if (plan.tasks.length) {
    const { done, failed, total } = tally(plan.tasks);
    const checked = plan.tasks.flatMap(({ steps }) => steps).filter(({ check }) => check !== null).length;
    const counts = [
      `${done} of ${plural(total, 'step')} done`,
      failed && `${failed} failed`,
      `${checked} with a check`,
    ];
    // This is where a stranger's plan is read before it is run, so nothing in it may hide.
    process.stdout.write(reveal(`${formatPlan(plan, { ids: true })}\n${counts.filter(Boolean).join(' · ')}\n`));
  }
}
