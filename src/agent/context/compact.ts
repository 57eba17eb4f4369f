import type { Model } from '../../llm/model.ts';
import type { ConversationEntry } from '../../session/conversation.ts';
import { formatCount } from '../../text/format.ts';
import { throwIfCapReached } from '../../runtime/caps.ts';
import type { Ending, NodeContext } from '../../runtime/context.ts';
import { runNode } from '../../runtime/nodes.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { inform, warn } from '../../runtime/notices.ts';
import { contextFor, type Agent } from '../agent.ts';
import { modelFor } from '../model.ts';
import { meterFor, sizeOfFixed, sizeOfMessages, sizeOfPrompt, type Meter } from './meter.ts';
import { promptFor } from '../prompt.ts';
import { OutOfRequests } from '../../runtime/stops.ts';
import { summarise, transcriptOf } from './summarise.ts';
import { withoutMiddle, fitTogether, sizeOf } from '../../text/fit.ts';

/** Shares of the budget, each with a ceiling for large windows. */
const SHARES = { instructions: 0.1, progress: 0.08, notes: 0.12 };
const MOST_BYTES = 60_000;

interface SummaryParts {
  instructions: readonly string[];
  progress?: string;
  notes: string;
  latest?: string;
}

/** What stands in for the older conversation. The user's words and the progress are copied, not left to the summary. */
function summaryText(budget: number, { instructions, progress = '', notes, latest }: SummaryParts): string {
  const bytesFor = (part: keyof typeof SHARES): number => Math.min(budget * SHARES[part], MOST_BYTES);
  const section = (title: string, text?: string): string[] => (text ? [`## ${title}\n${text}`] : []);
  const notesText = withoutMiddle(notes, bytesFor('notes'));
  const progressText = withoutMiddle(progress, bytesFor('progress'));
  // The user's words get whatever the others leave.
  const left = bytesFor('instructions') + bytesFor('notes') + bytesFor('progress') - sizeOf(notesText + progressText);
  return [
    'The conversation was shortened to fit your context. Carry on from here.',
    ...section('What the user wrote, oldest first', fitTogether(instructions, left, '\n---\n')),
    ...section('Notes on the work so far', notesText),
    ...section('Progress', progressText),
    ...section('The latest, cut to fit (read large things in smaller parts)', latest),
  ].join('\n\n');
}

/** Shares of the budget. With the summary's own, a compacted conversation takes up two thirds at the very most. */
const RECENT_SHARE = 0.2;
const LATEST_SHARE = 0.35;
/** More than this of a large window is better spent on new work. */
const MOST_RECENT_BYTES = 80_000;

interface Compaction {
  model: Model;
  meter: Meter;
  /** Bytes that the conversation may take up. */
  budget: number;
  /** Unless the user asked, a request is waiting, and the model has not seen the newest entry yet. */
  cause: 'asked' | 'nearly_full' | 'overflow';
}

/** How many of the newest entries stay as they are. Never all of them. */
function countKept(entries: readonly ConversationEntry[], { budget, cause }: Compaction): number {
  const sizes = entries.map(({ messages }) => sizeOfMessages(messages));
  const total = sizes.reduce((sum, size) => sum + size, 0);
  let left = Math.min(Math.min(budget, total) * RECENT_SHARE, MOST_RECENT_BYTES);
  const kept = sizes.length - 1 - sizes.findLastIndex((size) => (left -= size) < 0);
  const keepsLatest = cause !== 'asked' && sizes.length > 1 && (sizes.at(-1) ?? 0) <= budget * LATEST_SHARE;
  return kept || Number(keepsLatest);
}

/** An entry that the model must see next but that can't stay whole. */
function shortened({ session }: Agent, entry: ConversationEntry, budget: number): string {
  if (entry.origin === 'user')
    warn(session, "Your message is too long for the model's context window, so its middle was left out.");
  return transcriptOf([entry], budget * LATEST_SHARE);
}

async function replaceOlder(agent: Agent, context: NodeContext, compaction: Compaction): Promise<Outcome> {
  const { session, conversation: id, stepBudget } = agent;
  const { model, meter, budget, cause } = compaction;
  const entries = session.conversations.entriesOf(id);
  const prompt = promptFor(agent, model);
  const kept = countKept(entries, compaction);
  const older = entries.slice(0, entries.length - kept);
  const replaced = older.length;
  const latest = kept || cause === 'asked' ? undefined : older.pop();
  const usual = cause === 'overflow' ? undefined : prompt;
  const notes = older.length
    ? await summarise({ context, model, meter, entries: older, budget, usual, stepBudget })
    : '';
  const progress = await agent.hooks?.progress(agent);

  // Entries may have been added meanwhile, such as the result of the user's own command.
  const recent = entries.slice(replaced);
  const said = session.conversations.instructionsOf(id);
  const stillThere = [latest, ...recent].filter((entry) => entry?.origin === 'user').length;
  const summary = summaryText(budget, {
    instructions: said.slice(0, said.length - stillThere),
    progress,
    notes,
    latest: latest && shortened(agent, latest, budget),
  });
  const messages = [{ role: 'user' as const, text: summary }, ...recent.flatMap((entry) => entry.messages)];
  const tokens = meter.tokensIn(sizeOfFixed(prompt) + sizeOfMessages(messages));
  session.commit({ type: 'compaction', agent: id, summary, kept: recent.length, tokens });
  const change = `${formatCount(meter.tokensIn(sizeOfPrompt(prompt)))} → ${formatCount(tokens)} tokens`;
  return { summary: change, result: summary, view: 'markdown' };
}

/** Replaces the older part of a conversation with a summary, as a node in the tree. If that fails, nothing is lost. */
export async function compact(agent: Agent, compaction: Compaction): Promise<void> {
  throwIfCapReached(agent.session);
  // A compaction before any request belongs to no plan step.
  const parent = agent.spent.requests || agent.stepBudget ? contextFor(agent) : agent;
  const outcome = await runNode(parent, { kind: 'operation', name: 'Compact(conversation)' }, (context) => {
    context.start();
    return replaceOlder(agent, context, compaction);
  });
  if (outcome.status === 'completed') return;
  throwIfCapReached(agent.session);
  if (agent.stepBudget?.left === 0) throw new OutOfRequests();
  throw new Error(`The conversation was not compacted. ${outcome.result}`);
}

/** `/compact`. */
export async function compactNow(agent: Agent): Promise<Ending> {
  const { session } = agent;
  if (session.conversations.entriesOf(agent.conversation).length < 2) {
    inform(session, 'There is nothing to compact yet.');
    return { status: 'completed' };
  }
  const model = await modelFor(agent);
  const prompt = promptFor(agent, model);
  const meter = await meterFor(agent, model, prompt);
  if (!meter.hasBudgetFor(prompt))
    return { status: 'failed', reason: 'The context window has no room for a conversation. Use a larger one.' };
  await compact(agent, { model, meter, budget: meter.budgetFor(prompt), cause: 'asked' });
  return { status: 'completed' };
}
