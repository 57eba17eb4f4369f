import { UsageError, codeOf } from '../text/errors.ts';
import { formatBytes } from '../text/format.ts';
import { sanitise } from '../text/sanitise.ts';

/** Of text that goes to the model with a message. */
export const MOST_ATTACHED_BYTES = 1_000_000;

/** `remedy` is for input that is too long. */
export async function readStdin(remedy: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MOST_ATTACHED_BYTES)
      throw new UsageError(`Standard input is over ${formatBytes(MOST_ATTACHED_BYTES)}. ${remedy}`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Whether there is a person at a terminal that can show the dashboard. */
export function canShowDashboard(): boolean {
  return process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb';
}

/** Sets what to do when standard output can't be written. It replaces any earlier handler. */
export function onLostOutput(end: (code: number) => void): void {
  process.stdout.removeAllListeners('error').on('error', (error: Error) => {
    // A reader that closes the pipe early, such as `head`, is not an error.
    const isFault = codeOf(error) !== 'EPIPE';
    if (isFault) process.stderr.write(`wilk: The output can't be written (${error.message}).\n`);
    end(isFault ? 1 : 0);
  });
}

/** Prints a line of output, which may hold outside text. */
export const printLine = (text: string): void => void process.stdout.write(`${sanitise(text)}\n`);

export const printError = (text: string): void => void process.stderr.write(`${sanitise(text)}\n`);
