import { commandsLeft } from '../plan/checks.ts';
import type { Plan } from '../plan/model.ts';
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
import { STEP_MARKS, describeProofs } from './step-marks.ts';
import type { TreeNode } from './tree.ts';
import { nodeStatusOf, type RecordedTurn } from './turn.ts';
import { workedMs } from './waiting.ts';

/** Each outcome has a mark of its own, so that none depends on colour. */
export const MARKS: Record<NodeStatus | TurnStatus, string> = {
  pending: '○',
  waiting: '?',
  running: '⋯',
  completed: '✓',
  failed: '✗',
  skipped: '⊘',
  stopped: '■',
  interrupted: '■',
  unknown: '◇',
};

const TRIES_ON_EARLIER = {
  earlier_tests: 'With earlier tests',
  earlier_code: 'Without this step',
  spoilt_code: 'With its code spoilt',
};

/** For a check that is tried on earlier files, which those are. Otherwise empty. */
export function earlierFilesOf({ purpose }: TreeNode): string {
  return purpose && purpose !== 'check' ? TRIES_ON_EARLIER[purpose] : '';
}

/** A node's name, where a check that is tried on earlier files says so. */
export function callNameOf(node: TreeNode): string {
  return node.name.replace(/^\w+(?=\()/, (tool) => earlierFilesOf(node) || tool);
}

export function labelOf(node: TreeNode): string {
  return node.kind === 'task' ? `Task(${node.name})` : callNameOf(node);
}

/** A check's output matters only while it runs, or if it went wrong. */
export function isPassedCheck({ purpose, status }: TreeNode): boolean {
  return purpose !== undefined && status === 'completed';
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
  | 'outcome'
  | 'failed'
  | 'broken'
  | 'testsChanged'
  | 'doubted'
  | 'open'
  | 'proofs'
  | 'changed'
  | 'created'
  | 'tokens'
  | 'cost',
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
  doubtedSteps = [],
  marks = {},
}: RecordedTurn): ClosingFields {
  const duration = formatDuration(workedMs(node));
  const created = [...files].filter(([, change]) => change === 'created').map(([path]) => path);
  const tokens = usage.input + usage.output;
  return {
    outcome: `${OUTCOMES[status]} ${status === 'completed' ? 'in' : 'after'} ${duration}`,
    failed: failedSteps ? `${plural(failedSteps, 'step')} failed` : '',
    broken: brokenSteps.length ? `broken: ${listOf(brokenSteps, FILES_NAMED)}` : '',
    testsChanged: testsChangedSteps.length ? `tests changed: ${listOf(testsChangedSteps, FILES_NAMED)}` : '',
    doubted: doubtedSteps.length ? `doubted: ${listOf(doubtedSteps, FILES_NAMED)}` : '',
    open: openSteps ? `${plural(openSteps, 'step')} still open` : '',
    proofs: describeProofs(marks),
    changed: files.size ? `${plural(files.size, 'file')} changed` : '',
    created: created.length ? `generated ${listOf(created, FILES_NAMED)}` : '',
    tokens: tokens
      ? `${formatCount(tokens)} tokens${usage.cached ? ` (${formatCount(usage.cached)} cached)` : ''}`
      : '',
    cost: usage.cost === undefined ? '' : formatCost(usage.cost),
  };
}

/** A turn that completed has no plain tick while a step's proof is in doubt. */
export function doubtOf(turn: RecordedTurn): 'broken' | 'tests_changed' | 'doubted' | undefined {
  const { status, openSteps, brokenSteps, testsChangedSteps, doubtedSteps } = turn;
  if (status !== 'completed' && (status !== 'stopped' || openSteps)) return undefined;
  return brokenSteps ? 'broken' : testsChangedSteps ? 'tests_changed' : doubtedSteps && 'doubted';
}

export function closingMark(turn: RecordedTurn): string {
  const doubt = doubtOf(turn);
  return doubt ? STEP_MARKS[doubt].symbol : MARKS[nodeStatusOf(turn.status)];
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
  return `${prompt} (${['y', 'n', ...(kind === 'command' || kind === 'plan' ? ['edit'] : options)].join('/')}):`;
}

/** Such as `3 need you`. Empty for none. */
export function describeNeeds(steps = 0): string {
  return steps ? `${steps} ${steps === 1 ? 'needs' : 'need'} you` : '';
}

export function offerOfAll(count: number): string {
  return `"all" approves ${count === 1 ? "the plan's one command" : `the plan's ${count} commands`} for this run`;
}

/** What the answer "all" would approve, each with a label such as `1.2 check:`. */
export function commandsOfAll(plan: Plan | undefined): { label: string; command: string }[] {
  const commands = plan ? commandsLeft(plan) : [];
  return commands.map(({ stepId = 'plan', kind, command }) => ({ label: `${stepId} ${kind}: `, command }));
}

/** A notice's words, and the diff that follows them, if any does. */
export function splitNotice(text: string): { words: string; diff: string } {
  const start = text.search(/\n(?:diff --git .*\n)?--- .*\n\+\+\+ /);
  return start < 0 ? { words: text, diff: '' } : { words: text.slice(0, start), diff: text.slice(start + 1) };
}

export const ALL_READS = 'all commands that only read this project, secrets aside';

export const CUSTOM_PROMPT = 'Custom prompt';
