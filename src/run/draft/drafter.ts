// Gets a plan out of a model that can only read.
import * as z from 'zod';
import type { Agent, AgentHooks } from '../../agent/agent.ts';
import { projectGuidance } from '../../agent/instructions.ts';
import { runLoop } from '../../agent/loop.ts';
import { attachPaths } from '../../agent/user-messages.ts';
import { MASK } from '../../config/keys.ts';
import { otherAgent } from '../../config/settings.ts';
import { formatPlan } from '../../plan/format.ts';
import { loadPlan } from '../../plan/load.ts';
import { withMarker } from '../../plan/markdown/item-line.ts';
import { planFenceIn, readDraft } from '../../plan/markdown/read.ts';
import { tidy } from '../../plan/markdown/wording.ts';
import type { Ending, Turn } from '../../runtime/context.ts';
import { tellModel } from '../../runtime/notices.ts';
import { fileRead } from '../../tools/files/read.ts';
import { fileSearch } from '../../tools/files/search.ts';
import { ragSearch } from '../../tools/rag-search.ts';
import { defineTool, type Tool } from '../../tools/tool.ts';
import { describeWarnings } from '../file/read.ts';
import { runOtherAgent } from '../other-agent.ts';
import { planArguments, type PlanArguments } from '../tool/arguments.ts';
import { PLAN_MISSING, draftingGuidance } from './prompt.ts';

/** After that, what is still wrong with a draft is shown to the user. */
const MOST_CORRECTIONS = 2;

/** Only `markdown` is offered. Models that know the usual plan tool also send its `tasks`. */
const draftArguments = z.object({ markdown: planArguments.shape.markdown, tasks: planArguments.shape.tasks });

function markdownOf({ markdown = '', tasks = [] }: Pick<PlanArguments, 'markdown' | 'tasks'>): string {
  if (!tasks.length) return planFenceIn(markdown) ?? markdown;
  const drafts = tasks.map(({ title, steps = [] }) => ({
    text: tidy(title),
    steps: steps.map(({ description, check }) => ({
      text: tidy(description),
      checkbox: ' ',
      check: check?.trim() || null,
    })),
  }));
  return formatPlan(loadPlan({ tasks: drafts }, 0));
}

/** A run takes a file's ticks at their word, and the model has done nothing yet. */
function withEmptyBoxes(markdown: string): string {
  const lines = markdown.split(/\r\n?|\n/);
  for (const { line, checkbox } of readDraft(markdown).tasks.flatMap((task) => [task, ...task.steps])) {
    if (line !== undefined && checkbox) lines[line] = withMarker(lines[line] ?? '', ' ');
  }
  return `${lines.join('\n').trimEnd()}\n`;
}

/** One request for a plan, with the corrections that it takes. */
class Drafting implements AgentHooks {
  /** The latest that has any steps. */
  markdown?: string;
  private isAccepted = false;
  private corrections = 0;

  readonly tools: Tool[] = [
    defineTool({
      name: 'plan',
      description: 'Hand in the whole plan, for the user to read. This ends your turn.',
      schema: draftArguments,
      parameters: { type: 'object', properties: { markdown: { type: 'string' } }, required: ['markdown'] },
      label: () => 'Plan(draft)',
      run: async (args) => {
        const faults = this.take(markdownOf(args));
        if (faults) throw new Error(faults);
        return { summary: 'Drafted', result: 'The user has been shown the plan.' };
      },
    }),
  ];

  readonly guidance = draftingGuidance;
  readonly contextFor: AgentHooks['contextFor'] = (context) => context;
  readonly progress = (): string => (this.markdown ? `The latest draft:\n${this.markdown}` : '');
  readonly isFinished = (): boolean => this.isAccepted || this.corrections > MOST_CORRECTIONS;

  async afterReply(agent: Turn, text: string): Promise<boolean> {
    const fence = planFenceIn(text);
    const faults = fence === undefined ? undefined : this.take(fence);
    if (faults) tellModel(agent, faults);
    return faults !== undefined;
  }

  /** Gives what the model is to correct, if anything. */
  private take(markdown: string): string | undefined {
    const { tasks, warnings, errors } = readDraft(markdown);
    if (tasks.length) this.markdown = withEmptyBoxes(markdown);
    const faults = tasks.length
      ? describeWarnings('plan', { warnings: [...errors, ...warnings] })
      : ['It has no steps. Write them as "1. Task", and under that "   - [ ] Step".'];
    if (markdown.includes(MASK)) faults.push(`"${MASK}" stands for a key. Write its variable, such as $APP_TOKEN.`);
    this.isAccepted = !faults.length;
    if (this.isAccepted) return undefined;
    this.corrections++;
    return ['Correct this, and hand in the whole plan again.', ...faults].join('\n');
  }
}

/** Another agent has tools of its own, so what it asks leave to write or run is refused. */
async function draftWith(turn: Turn, name: string, drafting: Drafting): Promise<string | Ending> {
  tellModel(turn, draftingGuidance(false));
  for (let isReminded = false; ;) {
    const { text, ...ending } = await runOtherAgent(turn, name, { mayOnlyRead: true });
    if (ending.status !== 'completed') return drafting.markdown ?? ending;
    const isToCorrect = await drafting.afterReply(turn, text);
    if (drafting.isFinished() || (isReminded && !isToCorrect))
      return drafting.markdown ?? { status: 'failed', reason: `${name} gave no plan.` };
    if (!isToCorrect) tellModel(turn, PLAN_MISSING);
    isReminded ||= !isToCorrect;
  }
}

/** Sends the user's words, and gives the plan that comes back as Markdown, or else how the turn ends. */
export async function requestDraft(turn: Turn, text: string, attached?: string): Promise<string | Ending> {
  const { session, conversation } = turn;
  session.commit({ type: 'message', agent: conversation, role: 'user', text, attached });
  const hooks = new Drafting();
  const other = otherAgent(session.invocation.settings.with);
  if (other) return draftWith(turn, other, hooks);
  const agent: Agent = {
    ...turn,
    hooks,
    tools: [fileRead, fileSearch, ragSearch, ...hooks.tools],
    projectRules: await projectGuidance(turn),
    delegate: () => Promise.reject(new Error('There is nobody to delegate to while a plan is drafted.')),
  };
  await attachPaths(agent, text);
  let ending = await runLoop(agent);
  if (ending.status === 'completed' && !hooks.markdown && !hooks.isFinished()) {
    tellModel(turn, PLAN_MISSING);
    ending = await runLoop(agent);
  }
  if (hooks.markdown) return hooks.markdown;
  return ending.status === 'completed' ? { status: 'failed', reason: 'The model gave no plan.' } : ending;
}
