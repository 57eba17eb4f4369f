import { CommanderError } from 'commander';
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

onLostOutput((code) => process.exit(code));
process.on('uncaughtException', (error) => {
  report(error);
  process.exit();
});
buildProgram().parseAsync().catch(report);
