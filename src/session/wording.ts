import type { PlanStatus } from '../plan/model.ts';
import type { TurnStatus } from '../protocol/events.ts';
import type { Retry } from '../protocol/live.ts';
import type { NodeStatus, Progress } from '../protocol/nodes.ts';
import type { QuestionSpec } from '../protocol/questions.ts';
import {
  formatBytes,
  formatClock,
  formatCost,
  formatCount,
  formatDuration,
  formatElapsed,
  listOf,
  plural,
} from '../text/format.ts';
import type { TreeNode } from './tree.ts';
import type { RecordedTurn } from './turn.ts';

/** Each outcome has a mark of its own, so that none depends on colour. */
export const MARKS: Record<NodeStatus, string> = {
  pending: '○',
  waiting: '?',
  running: '⋯',
  completed: '✓',
  failed: '✗',
  skipped: '⊘',
  interrupted: '■',
  unknown: '◇',
};

/** The node's status whose mark and colour a task or step takes. */
export const AS_NODE_STATUS: Record<PlanStatus, NodeStatus> = {
  TODO: 'pending',
  IN_PROGRESS: 'running',
  COMPLETED: 'completed',
  FAILED: 'failed',
  BLOCKED: 'skipped',
};

export function labelOf({ kind, name }: TreeNode): string {
  return kind === 'task' ? `Task(${name})` : name;
}

const OUTCOMES: Record<TurnStatus, string> = {
  running: 'Running',
  waiting: 'Waiting',
  completed: 'Done',
  failed: 'Failed',
  stopped: 'Stopped',
  interrupted: 'Interrupted',
};

const FILES_NAMED = 5;

type ClosingFields = Record<
  'outcome' | 'failed' | 'broken' | 'testsChanged' | 'open' | 'changed' | 'created' | 'tokens' | 'cost',
  string
>;

/** The parts of a turn's last line, in order. One that doesn't apply is empty. */
export function closingFields({
  node,
  status,
  files,
  usage,
  openSteps,
  failedSteps,
  brokenSteps = [],
  testsChangedSteps = [],
}: RecordedTurn): ClosingFields {
  const duration = formatDuration((node.endTime ?? node.startTime) - node.startTime);
  const created = [...files].filter(([, change]) => change === 'created').map(([path]) => path);
  const tokens = usage.input + usage.output;
  return {
    outcome: `${OUTCOMES[status]} ${status === 'completed' ? 'in' : 'after'} ${duration}`,
    failed: failedSteps ? `${plural(failedSteps, 'step')} failed` : '',
    broken: brokenSteps.length ? `broken: ${listOf(brokenSteps, FILES_NAMED)}` : '',
    testsChanged: testsChangedSteps.length ? `tests changed: ${listOf(testsChangedSteps, FILES_NAMED)}` : '',
    open: openSteps ? `${plural(openSteps, 'step')} still open` : '',
    changed: files.size ? `${plural(files.size, 'file')} changed` : '',
    created: created.length ? `generated ${listOf(created, FILES_NAMED)}` : '',
    tokens: tokens
      ? `${formatCount(tokens)} tokens${usage.cached ? ` (${formatCount(usage.cached)} cached)` : ''}`
      : '',
    cost: usage.cost === undefined ? '' : formatCost(usage.cost),
  };
}

export const closingParts = (turn: RecordedTurn): string[] => Object.values(closingFields(turn)).filter(Boolean);

export function describeProgress({ current, total, unit, secondsLeft }: Progress): string {
  const percent = `${Math.floor((current / total) * 100)}%`;
  const amount =
    unit === 'bytes' ? `${formatBytes(current)}/${formatBytes(total)}` : `${current}/${total} ${unit}`.trim();
  const left = secondsLeft === undefined ? '' : ` ${formatElapsed(secondsLeft * 1000)} left`;
  return (unit === '%' ? percent : `${amount} (${percent})`) + left;
}

export function retryCountdown({ at, attempt, attempts, endsWork }: Retry, now: number): string {
  const left = formatElapsed(Math.ceil((at - now) / 1000) * 1000);
  const until = `${left}, at ${formatClock(at, now)}`;
  if (endsWork) return `Stopping for --max-time in ${until}`;
  return attempts ? `Trying again in ${left} (${attempt} of ${attempts})` : `Trying again in ${until}`;
}

export function promptOf({ kind, prompt, options = [] }: QuestionSpec): string {
  if (kind === 'choice') return `Choose (1-${options.length + 1}):`;
  return `${prompt} ${kind === 'command' || kind === 'plan' ? '(y/n/edit)' : '(y/n)'}:`;
}

export const CUSTOM_PROMPT = 'Custom prompt';
