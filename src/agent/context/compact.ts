import { Overflow, type Model } from '../../llm/model.ts';
import { MAIN } from '../../protocol/messages.ts';
import type { Entry } from '../../session/conversation.ts';
import { formatCount } from '../../text/format.ts';
import type { Call } from '../../tools/context.ts';
import { runRow } from '../../tools/row.ts';
import type { Outcome } from '../../tools/tool.ts';
import type { Agent } from '../agent.ts';
import { streamReply } from '../stream.ts';
import { placeOf } from '../subtasks.ts';
import type { Gauge } from './gauge.ts';
import { handover, summaryPrompt, transcriptOf } from './handover.ts';
import { promptFor } from './prompt-for.ts';
import { sizeOfFixed, sizeOfMessages, sizeOfPrompt } from './size.ts';

/** Shares of the room. With the handover's own, a compacted conversation takes up two thirds at the very most. */
const RECENT_SHARE = 0.2;
const LATEST_SHARE = 0.35;
const SUMMARY_REQUEST_SHARE = 0.7;
/** More than this of a large window is better spent on new work. */
const MOST_RECENT_BYTES = 80_000;
const SMALLER_TRIES = 3;

export interface Compaction {
  gauge: Gauge;
  /** Bytes that the conversation may take up. */
  room: number;
  /** The user asked. Otherwise a request is waiting, and the newest entry has not been seen by the model yet. */
  isAsked?: boolean;
}

/** How many of the newest entries stay as they are. Never all of them. */
function countKept(entries: readonly Entry[], { room, isAsked }: Compaction): number {
  const sizes = entries.map(({ messages }) => sizeOfMessages(messages));
  const total = sizes.reduce((sum, size) => sum + size, 0);
  let left = Math.min(Math.min(room, total) * RECENT_SHARE, MOST_RECENT_BYTES);
  const kept = sizes.length - 1 - sizes.findLastIndex((size) => (left -= size) < 0);
  const keepsLatest = !isAsked && sizes.length > 1 && (sizes.at(-1) ?? 0) <= room * LATEST_SHARE;
  return kept || Number(keepsLatest);
}

/** The model's own account of `entries`. A request for it that overflows is made again at half the size. */
async function summarise(row: Call, model: Model, entries: Entry[], { gauge, room }: Compaction): Promise<string> {
  for (let tried = 0, bytes = room * SUMMARY_REQUEST_SHARE; ; tried++) {
    const prompt = summaryPrompt(entries, bytes);
    try {
      const reply = await streamReply(row, row.node, model, () => prompt);
      row.session.commit({ type: 'usage', agent: row.node, usage: gauge.usageOf(prompt, reply) });
      return reply.text.trim() || transcriptOf(entries, bytes);
    } catch (error) {
      if (!(error instanceof Overflow) || tried === SMALLER_TRIES) throw error;
      bytes = Math.min(bytes, sizeOfPrompt(prompt)) / 2;
    }
  }
}

/** An entry that the model must see next but that can't stay whole. */
function shortened({ session }: Agent, entry: Entry, room: number): string {
  if (entry.origin === 'user') {
    const text = "Your message is too long for the model's context window, so its middle was left out.";
    session.commit({ type: 'notice', level: 'warning', text });
  }
  return transcriptOf([entry], room * LATEST_SHARE);
}

async function replaceOlder(agent: Agent, row: Call, model: Model, compaction: Compaction): Promise<Outcome> {
  const { session, id } = agent;
  const { gauge, room, isAsked } = compaction;
  const entries = session.conversations.entriesOf(id);
  const prompt = promptFor(agent, model.hasTools);
  const kept = countKept(entries, compaction);
  const older = entries.slice(0, entries.length - kept);
  const replaced = older.length;
  const latest = kept || isAsked ? undefined : older.pop();
  const notes = older.length ? await summarise(row, model, older, compaction) : '';

  // Entries may have been added meanwhile, such as the result of the user's own command.
  const recent = entries.slice(replaced);
  const said = session.conversations.instructionsOf(id);
  const stillThere = [latest, ...recent].filter((entry) => entry?.origin === 'user').length;
  const summary = handover(room, {
    instructions: said.slice(0, said.length - stillThere),
    plan: id === MAIN ? session.state.plan : undefined,
    notes,
    latest: latest && shortened(agent, latest, room),
  });
  const messages = [{ role: 'user' as const, text: summary }, ...recent.flatMap((entry) => entry.messages)];
  const tokens = gauge.tokensIn(sizeOfFixed(prompt) + sizeOfMessages(messages));
  session.commit({ type: 'compaction', agent: id, summary, kept: recent.length, tokens });
  const change = `${formatCount(gauge.tokensIn(sizeOfPrompt(prompt)))} → ${formatCount(tokens)} tokens`;
  return { summary: change, result: summary, view: 'markdown' };
}

/** Replaces the older part of a conversation by a handover, as a row in the tree. If that fails, nothing is lost. */
export async function compact(agent: Agent, model: Model, compaction: Compaction): Promise<void> {
  const outcome = await runRow(placeOf(agent), { kind: 'operation', name: 'Compact(conversation)' }, (row) => {
    row.start();
    return replaceOlder(agent, row, model, compaction);
  });
  if (outcome.status !== 'completed') throw new Error(`The conversation was not compacted. ${outcome.result}`);
}
