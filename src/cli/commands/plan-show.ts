import { loadPlan } from '../../plan/load.ts';
import { countsOf, listWithOrder } from '../../plan/overview.ts';
import { publicPlan } from '../../report/public-json.ts';
import { reveal } from '../../text/sanitise.ts';
import { describeWarnings, noItemsIn, readPlanFile } from '../../run/file/read.ts';

export async function showPlan(file: string, { json }: { json?: boolean }): Promise<void> {
  const reading = readPlanFile(file, file);
  const plan = loadPlan(reading, Date.now());
  const remarks = [...describeWarnings(file, reading), ...(plan.tasks.length ? [] : [noItemsIn(file)])];
  for (const remark of remarks) process.stderr.write(`${reveal(remark)}\n`);
  if (json) process.stdout.write(`${JSON.stringify(publicPlan(plan), null, 2)}\n`);
  // This is where a stranger's plan is read before it is run, so nothing in it may hide.
  else if (plan.tasks.length) process.stdout.write(reveal(`${listWithOrder(plan)}\n${countsOf(plan)}\n`));
}
