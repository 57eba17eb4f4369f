import { MAIN } from '../protocol/messages.ts';
import { runCommandRow } from '../tools/command.ts';
import type { Ending, Turn } from './agent.ts';

/** The user's own `run:` line. The model hears of it with the next message. */
export async function runOwnCommand(turn: Turn, command: string): Promise<Ending> {
  const { status, summary, result, command: ran = command } = await runCommandRow(turn, { command, origin: 'user' });
  turn.session.commit({
    type: 'message',
    agent: MAIN,
    role: 'note',
    text: `The user ran a command:\n$ ${ran}\n${result}`,
  });
  if (status === 'completed') return { status };
  return { status: status === 'failed' ? 'failed' : 'stopped', reason: summary };
}
