import type { FileRevision } from '../protocol/checkpoint-events.ts';
import type { EventOf, Event } from '../protocol/events.ts';
import { UsageError } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';
import { changesSomething, reversed, runsByFile } from './revisions.ts';
import type { SessionState } from './state.ts';

interface StepStart {
  id: string;
  /** A node's id is the sequence number of the event that opened it. */
  firstNode: number;
  time: number;
}

/** The fold of where the work on each step or task began, which an undo to that step goes back to. */
export class StepStarts {
  private readonly starts: StepStart[] = [];
  /** Since the plan was last replaced, after which the same id may be another step's. */
  private readonly begun = new Set<string>();

  apply(event: Event): void {
    if (event.type === 'plan' || event.type === 'plan_revised') this.begun.clear();
    const id = event.type === 'node_opened' ? (event.stepId ?? event.taskId) : undefined;
    if (id === undefined || this.begun.has(id)) return;
    this.begun.add(id);
    this.starts.push({ id, firstNode: event.seq, time: event.time });
  }

  /** Going by `createdAt`, since an earlier plan of the session may have used the same id. */
  of({ id, createdAt }: { id: string; createdAt: number }): StepStart | undefined {
    return this.starts.find((start) => start.id === id && start.time >= createdAt);
  }
}

type Checkpoint = EventOf<'checkpoint'>;

/** What an undo or a redo sets out to do, going by the journal alone. */
export interface UndoPlan {
  direction: 'undo' | 'redo';
  /** Such as `the turn "fix the parser"`. */
  subject: string;
  checkpoints: Checkpoint[];
  /** Each from what the file should hold now to what it will hold. */
  revisions: FileRevision[];
  /** Files that somebody else changed between two calls. They go back no further than that change. */
  shared: string[];
  /** Whether a further undo would find something. */
  hasEarlier: boolean;
  /** Whether this does the rest of one that failed or was cut short. */
  isUnfinished: boolean;
  /** When the work began. A folder that is older is not the work's own. */
  since: number;
}

/** An undo that can still be redone, joined with its repeats and with any partial redo. */
interface Undone {
  checkpoints: Set<number>;
  revisions: FileRevision[];
  /** The direction that last stopped half-way. The checkpoints still count as active then. */
  unfinished?: UndoPlan['direction'];
}

/** The checkpoints that are not undone, and the undos that can still be redone. */
function history(state: SessionState): { all: Checkpoint[]; active: Checkpoint[]; undos: Undone[] } {
  const all: Checkpoint[] = [];
  const undone = new Set<number>();
  let undos: Undone[] = [];
  for (const event of state.checkpoints) {
    if (event.type === 'checkpoint') {
      all.push(event);
      if (event.revisions.length) undos = [];
      continue;
    }
    const { direction, checkpoints, revisions, isPartial } = event;
    const last = undos.at(-1);
    const earlier = checkpoints.some((seq) => last?.checkpoints.has(seq)) ? undos.pop() : undefined;
    for (const seq of checkpoints) {
      if (direction === 'undo' && !isPartial) undone.add(seq);
      else undone.delete(seq);
    }
    if (direction === 'redo' && !isPartial) continue;
    undos.push({
      checkpoints: new Set([...(earlier?.checkpoints ?? []), ...checkpoints]),
      revisions: [...(earlier?.revisions ?? []), ...revisions],
      unfinished: isPartial ? direction : undefined,
    });
  }
  return { all, active: all.filter(({ seq }) => !undone.has(seq)), undos };
}

/** Each file's latest unbroken change, reversed. */
function reverseLatest(runs: FileRevision[][]): FileRevision[] {
  return runs.flatMap((ofFile) => ofFile.slice(-1).filter(changesSomething).map(reversed));
}

/** A node's id is the sequence number of the event that opened it, so ids order nodes in time. */
interface Start {
  subject: string;
  firstNode: number;
  time: number;
}

function startOfTurn(state: SessionState, { seq }: Checkpoint): Start {
  const node = state.turns.findLast((turn) => Number(turn.node.id) < seq)?.node;
  const subject = `the turn "${oneLine(node?.name ?? '', 60)}"`;
  return { subject, firstNode: Number(node?.id ?? 0), time: node?.startTime ?? 0 };
}

function startOfStep(state: SessionState, id: string): Start {
  const task = state.plan?.tasks.find((candidate) => id === candidate.id || id.startsWith(`${candidate.id}.`));
  const item = id === task?.id ? task : task?.steps.find((step) => step.id === id);
  if (!item) throw new UsageError(`The plan has no step "${oneLine(id, 40)}". Name one by its number, such as 2.1.`);
  const name = `${item === task ? 'task' : 'step'} ${id}`;
  const start = state.stepStarts.of(item);
  if (!start) throw new Error(`There is nothing to undo: no call has run for ${name}.`);
  return { subject: `${name} and all that came after it`, firstNode: start.firstNode, time: start.time };
}

/** For the last turn that has changes left to undo, or for everything from a step of the plan, or another start, on. */
export function undoOf(state: SessionState, to?: string | Start): UndoPlan {
  const { active, undos } = history(state);
  const last = active.at(-1);
  if (!last)
    throw new Error(
      'There is nothing to undo: no call of this session has a change to take back. For an earlier one: wilk undo <session>',
    );
  const partial = undos.at(-1)?.unfinished && undos.at(-1);
  const begun = active.filter(({ seq }) => partial?.checkpoints.has(seq));
  const isUnfinished = begun.includes(last);
  const start =
    typeof to === 'string' ? startOfStep(state, to) : (to ?? startOfTurn(state, (isUnfinished && begun[0]) || last));
  // The rest of an undo to a step must not grow to that step's whole turn.
  const firstNode = isUnfinished && to === undefined ? Infinity : start.firstNode;
  const subject = firstNode === Infinity ? `what the last ${partial?.unfinished} left unfinished` : start.subject;
  const checkpoints = active.filter(
    ({ seq, node }) => Number(node) >= firstNode || (isUnfinished && partial?.checkpoints.has(seq)),
  );
  if (!checkpoints.length) throw new Error(`There is nothing to undo in ${subject}.`);
  const sofar = checkpoints.some((checkpoint) => begun.includes(checkpoint)) ? (partial?.revisions ?? []) : [];
  const runs = runsByFile([...checkpoints.flatMap(({ revisions }) => revisions), ...sofar]);
  return {
    direction: 'undo',
    subject,
    checkpoints,
    revisions: reverseLatest(runs),
    shared: runs.flatMap(([, second]) => second?.path ?? []),
    hasEarlier: checkpoints.length < active.length,
    isUnfinished,
    since: start.time,
  };
}

/** For all that was done after an event. Undefined if none of it is left to undo. */
export function undoSince(state: SessionState, { seq, time }: Event, subject: string): UndoPlan | undefined {
  const hasWork = history(state).active.some(({ node }) => Number(node) >= seq);
  return hasWork ? undoOf(state, { subject, firstNode: seq, time }) : undefined;
}

export function redoOf(state: SessionState): UndoPlan {
  const { all, undos } = history(state);
  const undo = undos.at(-1);
  if (!undo) throw new Error('There is nothing to redo. An undo can be redone until the agent changes files again.');

  return {
    direction: 'redo',
    subject: 'what the last undo took back',
    checkpoints: all.filter(({ seq }) => undo.checkpoints.has(seq)),
    revisions: reverseLatest(runsByFile(undo.revisions)),
    shared: [],
    hasEarlier: undos.length > 1,
    isUnfinished: undo.unfinished !== undefined,
    since: state.createdAt,
  };
}
