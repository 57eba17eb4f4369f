import * as z from 'zod';
import type { TurnStatus } from '../../machines/turn.ts';
import { checkpointEvents } from './checkpoint-events.ts';
import { image, providerData, toolCall, usage } from './messages.ts';
import { nodeFacts, nodeSpec, nodeStatus } from './nodes.ts';
import { planEvents, reopened } from './plan-events.ts';
import { answer, questionSpec } from './questions.ts';
import { runEvents, runFacts } from './run-events.ts';

const turnStatus = z.enum([
  'running',
  'waiting',
  'completed',
  'failed',
  'stopped',
  'interrupted',
]) satisfies z.ZodType<TurnStatus>;
export type { TurnStatus };

/** A worker refused, its replies kept being cut off, or it ran out of requests. */
const stopReason = z.enum(['refusal', 'max_tokens', 'max_turn_requests']);
export type StopReason = z.infer<typeof stopReason>;

const turnFacts = z.object({
  /** Why it did not complete. */
  reason: z.string().optional(),
  stopReason: stopReason.optional(),
  /** Its rehearsal found what would doom it. */
  cannotStart: z.boolean().optional(),
  openSteps: z.number().optional(),
  failedSteps: z.number().optional(),
  /** The ids of the steps that are done, but whose proof is `broken`, `tests_changed` or `doubted`. */
  brokenSteps: z.array(z.string()).optional(),
  testsChangedSteps: z.array(z.string()).optional(),
  doubtedSteps: z.array(z.string()).optional(),
});
export type TurnFacts = z.infer<typeof turnFacts>;

const mode = z.object({
  model: z.string().optional(),
  /** The agent that works in place of Wilk's own. */
  agent: z.string().optional(),
  /** Whether there is a server to ask. */
  connected: z.boolean(),
  autoExecute: z.boolean(),
  confirm: z.boolean(),
  sandbox: z.boolean(),
  unattended: z.boolean().optional(),
  /** The caps, in dollars and milliseconds. */
  maxCost: z.number().optional(),
  maxTime: z.number().optional(),
  maxSteps: z.number().optional(),
  /** The flags that chose who works and what the sandbox reaches, for a command that carries on. */
  flags: z.array(z.string()).optional(),
});
export type Mode = z.infer<typeof mode>;

/** Events that carry no status, and so need no machine. */
const facts = [
  z.object({
    type: z.literal('session'),
    version: z.number(),
    id: z.string(),
    cwd: z.string(),
    /** Knows the folder again after it has been renamed. */
    folderId: z.string().optional(),
    wilk: z.string(),
  }),
  z.object({ type: z.literal('renamed'), title: z.string() }),
  z.object({ type: z.literal('mode'), mode }),
  z.object({
    type: z.literal('message'),
    agent: z.string(),
    /** A `note` is from Wilk to the model, and is not shown. */
    role: z.enum(['user', 'assistant', 'note']),
    text: z.string(),
    /** Files or input that go to the model with a user's text. */
    attached: z.string().optional(),
    images: z.array(image).optional(),
    reasoning: z.string().optional(),
    calls: z.array(toolCall).optional(),
    /** Stored under the name that format 1 gave it. */
    /** It is the rest of the reply before it, which was cut off. */
    continues: z.boolean().optional(),
    carried: providerData.optional(),
  }),
  z.object({
    type: z.literal('usage'),
    agent: z.string(),
    usage,
    model: z.string().optional(),
    window: z.number().optional(),
    /** How full the conversation is, where `usage` is not that of one request. Null if that is not known. */
    context: z.number().nullable().optional(),
  }),
  /** The other agent `name` has the conversation `agent` as its own session `id`, in the folder `cwd`. */
  z.object({ type: z.literal('acp_session'), agent: z.string(), name: z.string(), id: z.string(), cwd: z.string() }),
  /** The conversation becomes `summary` and its last `kept` entries, about `tokens` long. */
  z.object({
    type: z.literal('compaction'),
    agent: z.string(),
    summary: z.string(),
    kept: z.number(),
    tokens: z.number(),
  }),
  /** Conversations are as if the events from `before`, a user's message, up to this one had not happened. */
  z.object({ type: z.literal('rewound'), before: z.number() }),
  /** With `step`, it is only for the model that works on that step. */
  z.object({
    type: z.literal('queued'),
    text: z.string(),
    step: z.string().optional(),
    attached: z.string().optional(),
  }),
  /** `entry` is the sequence number of the `queued` event. */
  z.object({ type: z.literal('unqueued'), entry: z.number() }),
  z.object({ type: z.literal('notice'), level: z.enum(['info', 'warning', 'error']), text: z.string() }),
  ...checkpointEvents,
  reopened,
  ...runFacts,
] as const;
export type Fact = z.infer<(typeof facts)[number]>;

export const eventBody = z.discriminatedUnion('type', [
  z.object({ type: z.literal('turn_opened'), id: z.string(), status: turnStatus, title: z.string() }),
  z.object({ type: z.literal('turn'), id: z.string(), status: turnStatus, ...turnFacts.shape }),
  z.object({ type: z.literal('node_opened'), id: z.string(), status: nodeStatus, ...nodeSpec.shape }),
  z.object({ type: z.literal('node'), id: z.string(), status: nodeStatus, ...nodeFacts.shape }),
  z.object({ type: z.literal('question'), id: z.string(), ...questionSpec.shape }),
  z.object({
    type: z.literal('answer'),
    id: z.string(),
    status: z.enum(['approved', 'declined', 'withdrawn']),
    answer: answer.optional(),
  }),
  ...planEvents,
  ...runEvents,
  ...facts,
]);
export type EventBody = z.infer<typeof eventBody>;

/** One line of the journal. `masked` says that a mask in it may stand for a key. */
export type Event = EventBody & { seq: number; time: number; masked?: boolean };
export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;
