import { CommanderError } from 'commander';
import { existsSync, readdirSync } from 'node:fs';
import { swapsFolder } from '../files/paths.ts';
import { UsageError, messageOf } from '../text/errors.ts';
import { buildProgram } from './program.ts';
import { onLostOutput, printError } from './stdio.ts';

function report(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  printError(`wilk: ${messageOf(error)}`);
  process.exitCode = error instanceof UsageError ? 2 : 1;
}

async function main(): Promise<void> {
  // A killed engine may have left earlier versions of some tests in the place of the user's files.
  if (existsSync(swapsFolder()) && readdirSync(swapsFolder()).length) {
    const [{ recoverSwaps }, { enginePid }] = await Promise.all([
      import('../workspace/swap.ts'),
      import('../journal/lock.ts'),
    ]);
    for (const conflict of await recoverSwaps(enginePid).catch((error: unknown) => [messageOf(error)]))
      printError(`wilk: ${conflict}`);
  }
  await buildProgram().parseAsync();
}

onLostOutput((code) => process.exit(code));
process.on('uncaughtException', (error) => {
  report(error);
  process.exit();
});
main().catch(report);
