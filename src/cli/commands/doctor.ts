import { untrustedNotice } from '../../config/load.ts';
import { sanitise } from '../../text/sanitise.ts';
import type { Finding } from '../doctor/finding.ts';
import { checkMachine } from '../doctor/machine.ts';
import { checkServer } from '../doctor/server.ts';
import type { SessionFlags } from '../flags.ts';
import { invocationFor, settingsFor } from '../invocation.ts';

const MARKS = { fine: '✓', warning: '!', fault: '✗', unchecked: '○' };

function print({ topic, verdict, text }: Finding): void {
  process.stdout.write(`${MARKS[verdict]} ${topic.padEnd(9)}${sanitise(text)}\n`);
  if (verdict === 'fault') process.exitCode = 1;
}

/** Prints each finding as it comes, since a local model may take minutes to load. */
export async function doctor(flags: SessionFlags): Promise<void> {
  const { untrusted } = settingsFor(process.cwd(), flags);
  if (untrusted) print({ topic: 'settings', verdict: 'warning', text: untrustedNotice(untrusted) });
  const invocation = invocationFor(process.cwd(), flags);
  for await (const finding of checkServer(invocation)) print(finding);
  for (const finding of checkMachine(invocation)) print(finding);
}
