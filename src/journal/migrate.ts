// Events of the released formats, as today's. Journals are never rewritten, so this happens as each line is read.
import { isObject } from '../text/json.ts';

type Fields = Record<string, unknown>;

const objectsIn = (list: unknown): Fields[] => (Array.isArray(list) ? list.filter(isObject) : []);

/** Formats 1 and 2 stored `verified`, and format 1 had no `proof`. */
function migrateStep(step: Fields): void {
  if (step.verified === true) step.proof ??= 'passed';
  delete step.verified;
}

/** Format 2 had other names for an attempt's stages. */
function migrateAttempt(attempt: Fields): void {
  if (attempt.stage === 'open') attempt.stage = attempt.conversation === undefined ? 'idle' : 'working';
  if (attempt.stage === 'proved') attempt.stage = 'waiting';
}

export function migrated(event: unknown): unknown {
  if (!isObject(event)) return event;
  const { type, step, name } = event;
  // Format 1 kept an agent's name only in its node's label.
  if (type === 'node_opened' && event.kind === 'agent' && typeof name === 'string')
    event.agent ??= name.replace(/^Agent\((.*)\)$/, '$1');
  else if (type === 'run' && isObject(step) && isObject(step.attempt)) migrateAttempt(step.attempt);
  else if (type === 'plan_item' && isObject(step)) migrateStep(step);
  else if (type === 'reopened') objectsIn(event.steps).forEach(migrateStep);
  else if (type === 'plan' || type === 'plan_revised') {
    const plan = event.plan ?? event.delta;
    for (const task of objectsIn(isObject(plan) && plan.tasks)) objectsIn(task.steps).forEach(migrateStep);
  }
  return event;
}
