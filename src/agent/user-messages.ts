import { isLead } from '../protocol/conversations.ts';
import type { EventOf } from '../protocol/events.ts';
import { assignedStep } from '../session/run.ts';
import type { Image } from '../protocol/messages.ts';
import type { WorkContext } from '../runtime/context.ts';
import type { Agent } from './agent.ts';
import { beginsWithName, mentionedPaths, type PathMention } from './mentions.ts';
import { oneLine } from '../text/sanitise.ts';
import { tellModel, warn } from '../runtime/notices.ts';
import { useTool } from './calls.ts';
import { expandMessage } from './custom/expand.ts';

const MOST_ATTACHED = 20;

/** What an agent is given to read. */
export interface Material {
  text: string;
  images: Image[];
}

async function attach(lead: Agent, { path, kind, lines }: PathMention): Promise<Material> {
  const [name, args] = kind === 'file' ? ['file_read', { path, ...lines }] : ['file_search', { path, glob: '*' }];
  const { result, images = [] } = await useTool(lead, { name, arguments: JSON.stringify(args) });
  return { text: `<attached path=${JSON.stringify(path)}>\n${result}\n</attached>`, images };
}

/**
 * Reads a message's `@paths` into the conversation, and gives the same. They go through the file tools, and
 * so get their questions (a secret, outside the project) and their limits (binary, huge).
 */
export async function attachPaths(lead: Agent, text: string): Promise<Material> {
  const { session } = lead;
  const mentions = mentionedPaths(text, lead.workspace.root);
  const missing = mentions.filter(({ kind }) => kind === 'missing').map(({ path }) => path);
  const present = mentions.filter(({ kind }) => kind !== 'missing');
  if (missing.length) warn(session, `Not attached, as there is no such file: ${oneLine(missing.join(', '))}`);
  if (present.splice(MOST_ATTACHED).length) warn(session, `Only the first ${MOST_ATTACHED} paths are attached.`);
  if (!present.length) return { text: '', images: [] };

  const parts = await Promise.all(present.map((mention) => attach(lead, mention)));
  const attached = { text: parts.map((part) => part.text).join('\n'), images: parts.flatMap(({ images }) => images) };
  tellModel(lead, attached.text, attached.images);
  return attached;
}

export interface UserMessage {
  text: string;
  attached?: string;
}

/** A message for one step goes to no other. One that a killed run has left goes to the next turn. */
export function nextQueued({ session: { state }, conversation }: WorkContext): EventOf<'queued'> | undefined {
  if (!isLead(conversation)) return undefined;
  const own = assignedStep(state.run, conversation);
  return state.queue.find(({ step }) => step === undefined || step === own || state.run.status !== 'running');
}

/** Moves the oldest queued message for this conversation into it. */
export function takeQueued(context: WorkContext): UserMessage | undefined {
  const { session, conversation } = context;
  const entry = nextQueued(context);
  if (!entry) return undefined;
  const { seq, text, attached } = entry;
  session.commit({ type: 'message', agent: conversation, role: 'user', text, attached });
  session.commit({ type: 'unqueued', entry: seq });
  return { text, attached };
}

/** A queued message steers the turn under way, unless it is for agents: then it waits for a turn of its own. */
export function hasSteering(context: WorkContext): boolean {
  const next = nextQueued(context);
  return next !== undefined && !beginsWithName(next.text);
}

export function isSteered(agent: Agent): boolean {
  return isLead(agent.conversation) && hasSteering(agent);
}

/** Moves what the user typed during the turn into the conversation. */
export async function deliverQueue(lead: Agent): Promise<void> {
  while (isSteered(lead) && !lead.signal.aborted)
    await attachPaths(lead, await expandMessage(lead, takeQueued(lead)?.text ?? ''));
}
