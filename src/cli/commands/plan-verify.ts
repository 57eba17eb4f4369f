import { resolve } from 'node:path';
import { newSessionId } from '../../journal/folders.ts';
import { publicPlan } from '../../report/public-json.ts';
import { noItemsIn, readPlanFile } from '../../run/file/read.ts';
import { UsageError } from '../../text/errors.ts';
import type { SessionFlags } from '../flags.ts';
import { invocationFor } from '../invocation.ts';
import { showPlain } from '../viewers/plain.ts';

export async function verifyPlanFile(file: string, flags: SessionFlags): Promise<void> {
  if (!readPlanFile(file, file).tasks.length) throw new UsageError(noItemsIn(file));
  const cwd = process.cwd();
  const session = { id: newSessionId(), cwd, takesOver: true, invocation: () => invocationFor(cwd, flags) };
  const { plan } = await showPlain(session, { intent: { type: 'verify_plan', path: resolve(file) } });
  if (flags.json && plan) process.stdout.write(`${JSON.stringify(publicPlan(plan), null, 2)}\n`);
}
