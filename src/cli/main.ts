import { CommanderError } from 'commander';
import { UsageError, codeOf, messageOf } from '../text/errors.ts';
import { sanitise } from '../text/sanitise.ts';
import { buildProgram } from './program.ts';

function report(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  process.stderr.write(`wilk: ${sanitise(messageOf(error))}\n`);
  process.exitCode = error instanceof UsageError ? 2 : 1;
}

// A reader that has had enough, such as `head`, is no fault.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? 0 : 1));
process.on('uncaughtException', (error) => {
  report(error);
  process.exit();
});
buildProgram().parseAsync().catch(report);
