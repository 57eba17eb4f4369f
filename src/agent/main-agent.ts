import { MAIN } from '../protocol/messages.ts';
import { toolsFor } from '../tools/catalogue.ts';
import type { Agent, Turn } from './agent.ts';

export async function mainAgent(turn: Turn): Promise<Agent> {
  const { session, parent, signal } = turn;
  const delegate = (): never => {
    throw new Error('SEAM');
  };
  return { session, parent, signal, turn, id: MAIN, depth: 0, tools: await toolsFor(session), delegate };
}
