import * as z from 'zod';
import type { NodeStatus } from '../../machines/node.ts';
import { image } from './messages.ts';

export const nodeStatus = z.enum([
  'pending',
  'waiting',
  'running',
  'completed',
  'failed',
  'skipped',
  'interrupted',
  'unknown',
]) satisfies z.ZodType<NodeStatus>;
export type { NodeStatus };

/** A real amount out of a real total. `unit` is `bytes`, `%`, a plural noun or empty. */
export const progress = z.object({
  current: z.number(),
  total: z.number(),
  unit: z.string(),
  secondsLeft: z.number().optional(),
});
export type Progress = z.infer<typeof progress>;

const fileChange = z.object({ path: z.string(), change: z.enum(['created', 'modified', 'deleted']) });
export type FileChange = z.infer<typeof fileChange>;

/** What is known of a node when it appears. */
export const nodeSpec = z.object({
  parent: z.string(),
  kind: z.enum(['subtask', 'agent', 'operation', 'tool_use']),
  name: z.string(),
  /** The name of the agent, for a node of that kind. */
  agent: z.string().optional(),
  toolName: z.string().optional(),
  toolArgs: z.unknown().optional(),
  /** The conversation and the model's call that this node's `result` answers. */
  answers: z.object({ agent: z.string(), call: z.string() }).optional(),
  /** Why Wilk runs this command. All but the first try a check that has passed on other versions of some files. */
  purpose: z.enum(['check', 'earlier_tests', 'earlier_code', 'spoilt_code']).optional(),
  taskId: z.string().optional(),
  stepId: z.string().optional(),
  /** What is written under it is thrown away, and so is no change that the turn made. */
  isThrowaway: z.boolean().optional(),
  /** Set on a background job, which outlives its turn. */
  jobId: z.string().optional(),
});
export type NodeSpec = z.infer<typeof nodeSpec>;

/** What a change of status may add to a node. */
export const nodeFacts = z.object({
  name: z.string().optional(),
  summary: z.string().optional(),
  /** What the model is told. */
  result: z.string().optional(),
  /** What it is shown with that. */
  images: z.array(image).optional(),
  /** What the expanded node shows, where that is not `result`. */
  detail: z.string().optional(),
  /** How to draw it. `code` is numbered lines (number, tab, text); `output` may hold colour sequences. */
  view: z.enum(['text', 'code', 'diff', 'output', 'markdown']).optional(),
  /** A node with a command also appears in the log and the command history. */
  command: z.string().optional(),
  /** On a command that may change the project's files: whether a checkpoint will record that when it ends. */
  writes: z.enum(['tracked', 'untracked']).optional(),
  /** The other agent that did this, which may have changed files, without asking. */
  unaskedBy: z.string().optional(),
  exitCode: z.number().optional(),
  files: z.array(fileChange).optional(),
  progress: progress.optional(),
});
export type NodeFacts = z.infer<typeof nodeFacts>;
