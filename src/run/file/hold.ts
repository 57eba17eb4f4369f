import { resolveLinks } from '../../files/paths.ts';
import { stateOfSession } from '../../journal/catalogue.ts';
import { takeWorkLock, type WorkLock } from '../../journal/work-lock.ts';
import type { Plan } from '../../plan/model.ts';
import { leaveFile } from './edits.ts';
import type { PlanFile } from './plan-file.ts';
import type { Planner } from '../planner.ts';

/** A session's hold on a plan file that it works on in place. It is kept if the engine is killed, as a sign of that. */
export class FileHold {
  private constructor(
    private readonly planner: Planner,
    private readonly lock: WorkLock,
  ) {}

  /** Gives the id of the session that holds the file, if another does. */
  static async take(planner: Planner, path: string): Promise<FileHold | string> {
    const lock = await takeWorkLock(resolveLinks(path), planner.session.id);
    return typeof lock === 'string' ? lock : new FileHold(planner, lock);
  }

  /** The last holder, if it could not leave the file as the next run may take it. */
  get cutShortBy(): string | undefined {
    return this.lock.last?.isFinished === false ? this.lock.last.session : undefined;
  }

  /** That session's plan, as it last stood. */
  cutShort(): Plan | undefined {
    const [{ cutShortBy }, { session }] = [this, this.planner];
    return cutShortBy === session.id
      ? session.state.plan
      : cutShortBy === undefined
        ? undefined
        : stateOfSession(cutShortBy)?.plan;
  }

  /** Before any work. */
  abandon(): void {
    this.lock.release(this.lock.last ?? { session: this.planner.session.id, isFinished: true });
  }

  release(file: PlanFile): void {
    this.lock.release({ session: this.planner.session.id, isFinished: leaveFile(this.planner, file) });
  }
}
