import { existsSync, readdirSync } from 'node:fs';
import { loginsFolder, swapsFolder } from '../files/paths.ts';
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
  // It may also have left the only good copy of an agent's login.
  if (existsSync(loginsFolder()) && readdirSync(loginsFolder()).length)
    await import('../acp/confined/login.ts')
      .then(({ recoverLogins }) => recoverLogins())
      .catch((error: unknown) => printError(`wilk: An agent's new login is not saved yet: ${messageOf(error)}`));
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
