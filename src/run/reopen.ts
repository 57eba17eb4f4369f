// Undo reopens the steps whose work it takes back, and redo brings their marks back.
import type { StepMove } from '../../machines/step.ts';
import { factsOf, stepsOf } from '../plan/items.ts';
import type { Step, StepFacts } from '../plan/model.ts';
import type { Session } from '../runtime/context.ts';
import type { UndoPlan } from '../session/undo.ts';
import { findStep, planOf, recordMoves } from './session-plan.ts';
import { isVerifiedBy } from '../plan/checks.ts';

/** The done steps that lose their work if these paths are taken back. */
export function stepsUndoneBy(session: Session, { checkpoints }: UndoPlan, paths: readonly string[]): Step[] {
  const taken = new Set(paths);
  const undone = checkpoints.filter(({ revisions }) => revisions.some(({ path }) => taken.has(path)));
  const [first] = undone;
  if (!first) return [];
  // A model may work ahead under one step and claim the others later, so all that it claimed since counts.
  const { steps: records } = session.state.record;
  const isUndone = ({ id, run, createdAt }: Step): boolean =>
    (run === null && (records.get(id)?.landedAt ?? 0) > first.seq) ||
    undone.some(({ stepId, time }) => stepId === id && time >= createdAt);
  return planOf(session)
    .tasks.flatMap(stepsOf)
    .filter((step) => step.status === 'COMPLETED' && isUndone(step));
}

export function reopenSteps(session: Session, { checkpoints }: UndoPlan, steps: Step[]): void {
  if (steps.length) session.commit({ type: 'reopened', checkpoints: checkpoints.map(({ seq }) => seq), steps });
  for (const { id } of steps) recordMoves(session, id, ['REOPEN']);
}

/** The moves that make a step which is being checked done, with that proof. */
export const movesForProof = (proof: StepFacts['proof']): StepMove[] =>
  isVerifiedBy(proof) ? ['PASS'] : ['PASS', 'DOUBT'];

/** Makes a step done again with a proof that it has had, on the same files. */
export function recordDone(session: Session, id: string, facts: StepFacts): void {
  const hasCheck = facts.proof !== undefined;
  const reopening: StepMove[] = findStep(session, id)?.state === 'todo' ? [] : ['REOPEN'];
  const moves: StepMove[] = [...reopening, 'CLAIM', ...(hasCheck ? movesForProof(facts.proof) : [])];
  recordMoves(session, id, moves, { hasCheck, facts });
}

/** For a redo that has brought every file back. Gives the ids of the steps that are done again. */
export function restoreSteps(session: Session, { checkpoints }: UndoPlan): string[] {
  const redone = new Set(checkpoints.map(({ seq }) => seq));
  const reopenings = session.state.reopenings.filter((reopening) =>
    reopening.checkpoints.some((seq) => redone.has(seq)),
  );
  return reopenings
    .toReversed()
    .flatMap(({ steps }) => steps)
    .flatMap((was) => {
      const step = findStep(session, was.id);
      if (step?.state !== 'todo' || step.description !== was.description || step.check !== was.check) return [];
      recordDone(session, was.id, factsOf(was));
      return was.id;
    });
}
