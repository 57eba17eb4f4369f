import { existsSync, readdirSync } from 'node:fs';
import { swapsFolder } from '../files/paths.ts';
import { UsageError, messageOf } from '../text/errors.ts';
import { onLostOutput, printError } from './stdio.ts';

function report(error: unknown): void {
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
  // With nothing to parse, the first frame need not wait for the parser.
  if (process.argv.length > 2) await (await import('./program.ts')).runProgram();
  else await (await import('./open-session.ts')).openSession({ flags: {} });
}

onLostOutput((code) => process.exit(code));
process.on('uncaughtException', (error) => {
  report(error);
  process.exit();
});
main().catch(report);
