// All that a lead agent has of plans. The work behind it loads on first use, since that brings in the Markdown parser.
import type { Agent, AgentHooks } from '../agent/agent.ts';
import { findItem } from '../plan/items.ts';
import { assignedStep } from '../session/run.ts';
import { oneLine } from '../text/sanitise.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import { contextOfCall } from './subtasks.ts';
import { idNamedIn, planArguments } from './tool/arguments.ts';
import type { Planner } from './planner.ts';

const PLAN_GUIDANCE = `Don't plan a small job. For a large one, first use the plan tool, and call complete_step in the same reply as a step's last edit. \
Where a command can prove a step, give it as the step's check: Wilk runs it, and the step is done only if it exits 0. \
If it fails, fix the cause; never weaken a check. \
Markers: [ ] to do, [*] in progress, [x] done, [!] failed, [B] blocked. Link files as [name](path).`;

const PLAN_FENCE_GUIDANCE = `Don't plan a small job. For a large one, write a plan, and repeat it whole with new markers as you go:
\`\`\`plan
1. Task
   - [x] A done step, linking [a file](src/a.ts)
   - [ ] An open step
     check: a command that proves it
\`\`\`
[*] is in progress, [!] failed, [B] blocked. Ticking a step runs its check, and it is done only if that exits 0.`;

const VERBS: Record<string, string> = { add_task: 'add', update_task: 'update', complete_step: 'claim' };
const MAY_HOLD_FENCE = /(?:```|~~~)[ \t]*plan\b/i;

const planToolFor = (planner: Planner): Tool =>
  defineTool({
    name: 'plan',
    description:
      'The checklist that the user sees. create, add_task and update (replaces it) take tasks or markdown. ' +
      'update_task changes a task, or with stepId (like "2.1") a step. complete_step runs the step\'s check, a shell command.',
    schema: planArguments,
    label: (args) => `Plan(${oneLine(`${VERBS[args.action] ?? args.action} ${idNamedIn(args) ?? ''}`, 60)})`,
    run: async (args, call) => (await import('./tool/answer.ts')).answerPlanCall(planner, args, call),
  });

/** Takes in what the model wrote of the plan without its tool: ticks in the plan's file, and a `plan` fence. */
async function afterReply(planner: Planner, agent: Agent, text: string): Promise<boolean> {
  const { plan, run } = agent.session.state;
  const path = plan?.source?.save && run.status === 'idle' ? plan.source.path : undefined;
  const hasFence = MAY_HOLD_FENCE.test(text);
  if (!path && !hasFence) return false;
  const { applyFence, claimLateTicks } = await import('./tool/reply.ts');
  try {
    const ofFile = path !== undefined && (await claimLateTicks(planner, agent, path));
    return (hasFence && (await applyFence(planner, agent, text))) || ofFile;
  } catch (error) {
    // The reply's calls still need their results, and the loop ends the turn after that.
    if (agent.signal.aborted) return false;
    throw error;
  }
}

/** In a run, the model's work ends with its step. If that is not done, the model is let say why to whoever is there. */
function isFinished({ session: { state, invocation }, conversation }: Agent): boolean {
  const step = findItem(state.plan, assignedStep(state.run, conversation) ?? '')?.step;
  if (step?.status === 'FAILED' && invocation.unattended) return true;
  return step?.status === 'COMPLETED' || (step?.status !== 'IN_PROGRESS' && step?.reason !== undefined);
}

async function progress({ orders }: Planner, { session, conversation }: Agent): Promise<string> {
  const { plan } = session.state;
  return orders.get(conversation)?.() ?? (plan ? (await import('../plan/describe.ts')).describePlan(plan) : '');
}

export const planHooksFor = (planner: Planner): AgentHooks => ({
  tools: [planToolFor(planner)],
  guidance: (hasTools) => (hasTools ? PLAN_GUIDANCE : PLAN_FENCE_GUIDANCE),
  contextFor: contextOfCall,
  afterReply: (agent, text) => afterReply(planner, agent, text),
  isFinished,
  progress: (agent) => progress(planner, agent),
});
