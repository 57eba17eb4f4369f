import type { Agent, Ending } from './agent.ts';
import { runCalls } from './calls.ts';
import { takeInPlanChanges } from './plans/after-reply.ts';
import { deliverQueue, isSteered } from './queue.ts';
import { requestReply } from './request.ts';
import { runProposedCommands } from './run-lines.ts';
import { RunawayGuard } from './runaway.ts';

/** Asks the model, does what it says, and asks again, until it has nothing more to do. `text` is its last reply. */
export async function runLoop(agent: Agent): Promise<Ending & { text: string }> {
  const guard = new RunawayGuard(agent);
  for (let text = ''; ;) {
    agent.signal.throwIfAborted();
    const stop = await guard.beforeRequest();
    if (stop) return { ...stop, text };
    if (isSteered(agent)) await deliverQueue(agent);

    const reply = await requestReply(agent);
    text = reply.text;
    const planNeedsAnswer = await takeInPlanChanges(agent, text);
    const done = [...(await runCalls(agent, reply.calls)), ...(await runProposedCommands(agent, reply))];
    guard.note(done, text);
    agent.signal.throwIfAborted();
    if (!done.length && !planNeedsAnswer && !isSteered(agent)) return { status: 'completed', text };
  }
}
