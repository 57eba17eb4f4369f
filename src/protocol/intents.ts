import * as z from 'zod';
import type { Settings } from '../config/settings.ts';
import type { BranchFacts } from './branch-facts.ts';
import { answer } from './questions.ts';

/** What one run of `wilk` brings to the engine. It crosses the private socket, and never enters the journal. */
const invocation = z.object({
  settings: z.custom<Settings>((value) => typeof value === 'object' && value !== null),
  env: z.record(z.string(), z.string()),
  /** Tells two runs with the same settings apart. */
  viewer: z.number().optional(),
  maxSteps: z.number().optional(),
  /** Nothing waits for an answer. */
  unattended: z.boolean().optional(),
  branch: z.string().optional(),
  /** An absolute path. */
  memory: z.string().optional(),
  /** In dollars. */
  maxCost: z.number().optional(),
  /** In milliseconds. */
  maxTime: z.number().optional(),
  /** See `Mode`. */
  flags: z.array(z.string()).optional(),
});
export type Invocation = z.infer<typeof invocation>;

const server = z.object({ baseUrl: z.string(), apiKeyEnv: z.string().optional() });

/** Identifies the preview of an undo, redo, rewind or landing. Sent back with `apply`, it limits that to what the user saw. */
const previewed = z.object({ history: z.string(), files: z.array(z.string()), message: z.number().optional() });
export type Previewed = z.infer<typeof previewed>;
const applying = { apply: z.boolean(), previewed: previewed.optional() };

/** `path` is absolute. */
const runPlan = z.object({
  type: z.literal('run_plan'),
  path: z.string(),
  save: z.boolean(),
  checks: z.array(z.string()).optional(),
  only: z.array(z.string()).optional(),
  skip: z.array(z.string()).optional(),
  keepGoing: z.boolean().optional(),
  jobs: z.number().optional(),
  hasNoProjectChecks: z.boolean().optional(),
  /** Only rehearses, and leaves no branch. */
  isDry: z.boolean().optional(),
  /** Makes the rest of this invocation unattended, as the flag would. */
  unattended: z.boolean().optional(),
});

/** The user's answer to a step of the session's run on a branch. Words with no `step` ask for a new one. */
const stepReply = z.object({
  step: z.string().optional(),
  words: z.string().optional(),
  /** Of the new step, if its words are not to be. */
  title: z.string().optional(),
  /** Settles its doubts or changed tests, in place of words. */
  accept: z.boolean().optional(),
});
export type StepReply = z.infer<typeof stepReply>;

export const intent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('configure'), invocation }),
  z.object({ type: z.literal('switch'), autoExecute: z.boolean().optional(), confirm: z.boolean().optional() }),
  z.object({ type: z.literal('list_models'), server: server.optional() }),
  /** With `server`, the choice is also saved in the user's settings. */
  z.object({ type: z.literal('use_model'), model: z.string(), server: server.optional() }),
  /** Another agent in place of Wilk's own. The choice is also saved in the user's settings. */
  z.object({ type: z.literal('use_agent'), name: z.string() }),
  /** With `step`, it steers that step of a run. */
  z.object({
    type: z.literal('prompt'),
    text: z.string(),
    step: z.string().optional(),
    attached: z.string().optional(),
  }),
  z.object({ type: z.literal('take_back') }),
  /** `env` is that of the terminal where it was typed, which may not be the one that started the engine. */
  z.object({ type: z.literal('run_command'), command: z.string(), env: invocation.shape.env.optional() }),
  runPlan,
  z.object({
    type: z.literal('prove'),
    range: z.string().optional(),
    checks: z.array(z.string()).optional(),
    changes: z.array(z.string()).optional(),
    each: z.boolean().optional(),
  }),
  /** Words start a turn, with the flags of the last launch. Accepting alone starts none, and gives `text`. */
  z.object({ type: z.literal('reply'), replies: z.array(stepReply).min(1) }),
  /** Takes the session's branch into its base. Without `apply`, a preview; with it, a turn starts. */
  z.object({ type: z.literal('land'), pr: z.boolean().optional(), ...applying }),
  /** Takes the feedback on the branch's pull request as replies. */
  z.object({ type: z.literal('reply_pr') }),
  z.object({ type: z.literal('verify_plan'), path: z.string() }),
  /** `output` is absolute. Without it, the plan gets a name that is free. */
  z.object({
    type: z.literal('new_plan'),
    goal: z.string(),
    output: z.string().optional(),
    /** The text that the plan is to be made from. */
    document: z.string().optional(),
    /** For the run, if the user wants one. */
    run: runPlan.omit({ type: true, path: true }).optional(),
  }),
  z.object({ type: z.literal('save_plan'), file: z.string() }),
  /** Ticks or unticks a step, or a task without steps. */
  z.object({ type: z.literal('tick'), id: z.string() }),
  z.object({ type: z.literal('answer'), id: z.string(), answer }),
  /** With `node`, only that agent, job or call. With `step`, only that step of a run. */
  z.object({ type: z.literal('interrupt'), node: z.string().optional(), step: z.string().optional() }),
  /** The user's keys for the terminal of the job at `node`, or its new size. Never recorded. */
  z.object({
    type: z.literal('terminal'),
    node: z.string(),
    keys: z.string().optional(),
    size: z.object({ columns: z.int().min(2).max(1000), rows: z.int().min(1).max(500) }).optional(),
  }),
  z.object({ type: z.literal('compact') }),
  /** Without `apply`, a preview. */
  z.object({ type: z.literal('undo'), toStep: z.string().optional(), ...applying }),
  z.object({ type: z.literal('redo'), ...applying }),
  /** The user's messages that can be rewound, newest first. */
  z.object({ type: z.literal('list_messages') }),
  /** To before the `back`th of those. Without `take`, a preview. */
  z.object({
    type: z.literal('rewind'),
    back: z.number(),
    take: z.enum(['both', 'conversation', 'files']).optional(),
    previewed: previewed.optional(),
  }),
  z.object({ type: z.literal('rename'), title: z.string() }),
  z.object({ type: z.literal('diff'), step: z.string().optional() }),
  /** The `@agents` and `@paths` that match `prefix`, which comes without its `@`. */
  z.object({ type: z.literal('complete'), prefix: z.string() }),
  /** The user's and the project's commands and skills. A `prompt` that begins with `/name` calls one. */
  z.object({ type: z.literal('list_commands') }),
  /** Its `text` names the one that `/name` calls, if any. Refused if its file is broken. */
  z.object({ type: z.literal('find_command'), name: z.string() }),
  /** The rules, skills, commands, agents and MCP servers in use, and where each is from. */
  z.object({ type: z.literal('list_loaded') }),
  /** What git says of the session's branch. */
  z.object({ type: z.literal('read_branch') }),
  z.object({ type: z.literal('expand_all') }),
  z.object({ type: z.literal('stop'), onlyIfAlone: z.boolean().optional() }),
]);
export type Intent = z.infer<typeof intent>;
export type IntentOf<Type extends Intent['type']> = Extract<Intent, { type: Type }>;

/** A `/name` that comes from a file. */
export interface CustomCommand {
  kind: 'command' | 'skill';
  /** In lower case, without its `/`. It may hold digits, `_`, `.` and `:`. */
  name: string;
  description: string;
  argumentHint?: string;
  source: 'user' | 'project';
}

export interface IntentResult {
  text?: string;
  items?: string[];
  commands?: CustomCommand[];
  branch?: BranchFacts;
  previewed?: Previewed;
  /** The message that a rewind took back. */
  draft?: string;
  /** An undo or redo could not restore every file. */
  isPartial?: boolean;
  /** The preview of a landing says why it can't go ahead. */
  isHeld?: boolean;
}

/** `usage` marks a refusal that is the user's mistake, which is exit code 2. */
export type IntentReply = ({ ok: true } & IntentResult) | { ok: false; text: string; usage?: boolean };
