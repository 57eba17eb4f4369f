import * as z from 'zod';
import type { Proposal } from '../policy/proposals.ts';
import type { ToolCall } from '../protocol/messages.ts';
import { parseJson } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';
import { commandNode, runCommandNode } from '../tools/command.ts';
import { tellModel } from '../runtime/notices.ts';
import { runNode } from '../runtime/nodes.ts';
import type { Outcome } from '../runtime/outcome.ts';
import { contextFor, type Agent } from './agent.ts';
import { useTool, type CallResult } from './calls.ts';
import { modelFor } from './model.ts';
import type { ModelReply } from './request.ts';
import { callsWrittenIn } from './use-lines.ts';

const UNFINISHED: Outcome = {
  status: 'failed',
  summary: 'Not run: it is unfinished',
  result: 'Not run: a quote, a heredoc or a block in it is never closed.',
};

const shellArguments = z.object({ command: z.string().trim() });

function commandOf({ name, arguments: json }: ToolCall): string | undefined {
  return name === 'shell_exec' ? shellArguments.safeParse(parseJson(json)).data?.command : undefined;
}

function runProposal(agent: Agent, { command, isUnfinished }: Proposal): Promise<Outcome> {
  if (isUnfinished) return runNode(contextFor(agent), commandNode(command), async () => ({ ...UNFINISHED, command }));
  return runCommandNode(contextFor(agent), { command, origin: 'model' });
}

async function runWrittenCalls(agent: Agent, text: string): Promise<CallResult[]> {
  const calls = callsWrittenIn(text);
  if (!calls.length || (await modelFor(agent)).hasTools) return [];
  const results: CallResult[] = [];
  for (const call of calls) {
    const request = `use: ${call.name} ${call.arguments}`;
    const outcome = await useTool(agent, call);
    tellModel(agent, `Result of ${oneLine(request, 200)}\n${outcome.result}`);
    results.push({ request, outcome });
  }
  return results;
}

/**
 * Runs the reply's `run:` lines (`use:` lines, for an agent without a shell) in order, and tells the model how each went.
 * Returns those whose results the model must see in a further request.
 */
export async function runProposedCommands(agent: Agent, reply: ModelReply): Promise<CallResult[]> {
  const { session, tools } = agent;
  // A line that was cut off is dropped, since half of a command may do something else than the whole.
  const text = reply.stoppedBy ? reply.text.slice(0, Math.max(0, reply.text.lastIndexOf('\n'))) : reply.text;
  if (!tools.some(({ name }) => name === 'shell_exec')) return runWrittenCalls(agent, text);
  if (!/run[*_`]*:/i.test(text)) return [];
  const { proposalsIn } = await import('../policy/proposals.ts');
  const called = reply.calls.map(commandOf);
  const results: CallResult[] = [];
  for (const proposal of proposalsIn(text).filter(({ command }) => !called.includes(command))) {
    const executes = session.invocation.settings['commands.auto_execute'];
    const outcome = await runProposal(agent, proposal);
    // A note for each, so that a crash during the next command does not lose this one's result.
    tellModel(agent, `$ ${oneLine(proposal.command, 200)}\n${outcome.result}`);
    if (executes) results.push({ request: `run: ${proposal.command}`, outcome });
  }
  return results;
}
