import { runCommandRow } from '../tools/command.ts';
import { tellModel } from '../tools/notices.ts';
import type { Ending, Turn } from './agent.ts';

/** The user's own `run:` line. The model hears of it with the next message. */
export async function runOwnCommand(turn: Turn, command: string): Promise<Ending> {
  const { status, summary, result, exitCode } = await runCommandRow(turn, { command, origin: 'user' });
  if (status === 'skipped') return { status: 'stopped', reason: summary };
  const text = `The user ran a command:\n$ ${command}\n${result}`;
  tellModel(turn.session, text);
  if (status === 'interrupted') return { status: 'stopped', reason: summary };
  // The row already shows an exit code.
  return status === 'failed'
    ? { status, reason: exitCode === undefined ? summary : undefined }
    : { status: 'completed' };
}
