import { execa } from 'execa';
import { sanitise } from '../text/sanitise.ts';

/** Runs the user's `!!command`, or with none their shell, on this terminal. Gives a line that says how it ended. */
export async function runOnTerminal(command: string, cwd: string): Promise<string> {
  const shell = process.env.SHELL || 'bash';
  process.stderr.write(command ? `$ ${sanitise(command)}\n` : 'Leave this shell to go back to Wilk.\n');
  const options = { cwd, stdio: 'inherit', reject: false } as const;
  const { exitCode, signal, originalMessage } = await (command
    ? execa('bash', ['-c', command], options)
    : execa(shell, options));
  const ending = signal ? `killed by ${signal}` : exitCode === undefined ? originalMessage : `exit ${exitCode}`;
  return `${command || shell} had the terminal: ${ending}`;
}
