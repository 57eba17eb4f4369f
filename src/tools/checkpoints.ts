import type { Call, Session } from './context.ts';
import type { Outcome } from './tool.ts';

/** SEAM: why a change made now could not be undone, as a note for its question. Undefined when it can. */
export async function checkpointWarning(_session: Session): Promise<string | undefined> {
  return undefined;
}

/**
 * SEAM: runs `change` between two checkpoints, while no other agent writes. Adds the files that changed to the outcome,
 * even if the work is interrupted.
 */
export async function withCheckpoint(_call: Call, change: () => Promise<Outcome>): Promise<Outcome> {
  return change();
}
