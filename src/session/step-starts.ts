import type { Event } from '../protocol/events.ts';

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
    if (event.type === 'plan') this.begun.clear();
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
