import type { Agent, Ending } from './agent.ts';
import type { Done } from './calls.ts';

/** SEAM */
export class RunawayGuard {
  constructor(private readonly agent: Agent) {}
  note(_done: readonly Done[]): void {}
  async beforeRequest(): Promise<Ending | undefined> {
    this.agent.turn.requests++;
    return undefined;
  }
}
