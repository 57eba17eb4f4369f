import { codeOf } from '../text/errors.ts';

/** Says how to end when standard output can't be written, in place of whatever was said before. */
export function onLostOutput(end: (code: number) => void): void {
  process.stdout.removeAllListeners('error').on('error', (error: Error) => {
    // A reader that has had enough, such as `head`, is no fault.
    const isFault = codeOf(error) !== 'EPIPE';
    if (isFault) process.stderr.write(`wilk: The output can't be written (${error.message}).\n`);
    end(isFault ? 1 : 0);
  });
}
