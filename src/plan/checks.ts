// What has to pass for a step, and what its proof is worth. Viewers use this too, so it runs no machine.
import { stepsOf } from './items.ts';
import type { Plan, Proof, Step } from './model.ts';

export const isVerifiedBy = (proof: Proof | undefined): boolean => proof === 'turned' || proof === 'passed';

/** Its check turned red to green, or it is the user's own command, which can't cheat, and its check passes. */
export function isProved({ proof, run = null }: Pick<Partial<Step>, 'proof' | 'run'>): boolean {
  return proof === 'turned' || (proof === 'passed' && run !== null);
}

/** Whether a done step waits for the user to look at it. A break can't be accepted. */
export const wantsALook = ({ proof, isAccepted }: Pick<Step, 'proof' | 'isAccepted'>): boolean =>
  proof === 'broken' || (proof !== undefined && !isVerifiedBy(proof) && !isAccepted);

/** Whether `--only` or `--skip` leaves a step out of the run. */
export function isSkipped({ source }: Plan, { id, isOptional }: Step): boolean {
  const names = (ids: readonly string[]): boolean => ids.some((named) => id === named || id.startsWith(`${named}.`));
  const { only, skip = [] } = source ?? {};
  return (only !== undefined && !names(only)) || names(skip) || (isOptional === true && skip.includes('optional'));
}

/** The steps that a run has still to do. */
export function stepsLeft(plan: Plan, steps: readonly Step[] = plan.tasks.flatMap(stepsOf)): Step[] {
  return steps.filter((step) => step.status !== 'COMPLETED' && !isSkipped(plan, step));
}

/** The plan's own checks: those of the file, the settings and `--check`, or else the project's. */
export function planChecks({ checks = [], source }: Plan): string[] {
  return [...new Set([...checks, ...(source?.checks ?? []), ...(source?.projectChecks ?? [])])];
}

/** Whether a run on a branch holds it to the project's own checks. */
export function takesProjectChecks({ checks, source }: Pick<Plan, 'checks' | 'source'>): boolean {
  return !checks?.length && !source?.checks?.length && !source?.hasNoProjectChecks;
}

/** For a check that must fail, `! X`: X. */
export function negated(check: string | null): string | undefined {
  const [, grouped, plain] = /^!\s+(?:[({]\s*([^]*?)[;\s]*[)}]|((?:(?!&&|\|\|)[^;\n])+))$/.exec(check ?? '') ?? [];
  return grouped ?? plain;
}

/** Whether a step's own check is for its moment only: `check once:`, or `! X` where a later check is X. */
export function isMomentary(plan: Plan, { id, check, isCheckOnce }: Step): boolean {
  const opposite = negated(check);
  if (isCheckOnce || opposite === undefined) return isCheckOnce === true;
  const steps = plan.tasks.flatMap(stepsOf);
  const later = steps.slice(steps.findIndex((step) => step.id === id) + 1);
  return planChecks(plan).includes(opposite) || later.some((step) => step.check === opposite);
}

/** Every command that a run of the plan has ahead of it, in order. */
export function commandsLeft(plan: Plan): { stepId?: string; kind: 'run' | 'check'; command: string }[] {
  return [
    ...stepsLeft(plan).flatMap((step) =>
      (['run', 'check'] as const).flatMap((kind) =>
        step[kind] === null || (kind === 'run' && step.hasRun) ? [] : { stepId: step.id, kind, command: step[kind] },
      ),
    ),
    ...planChecks(plan).map((command) => ({ kind: 'check' as const, command })),
  ];
}
