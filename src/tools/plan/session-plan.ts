import { isAbsolute, relative } from 'node:path';
import type { StepMove } from '../../../machines/step.ts';
import { findItem } from '../../plan/items.ts';
import type { Plan, PlanStatus, Step, Task } from '../../plan/model.ts';
import { movesTo } from '../../plan/moves.ts';
import type { PlanProposal } from '../../plan/proposals.ts';
import { codeOf, messageOf } from '../../text/errors.ts';
import { perSession, type Session } from '../context.ts';
import { warnOnce } from '../notices.ts';
import { PlanFile } from './plan-file.ts';

function itemsOf(tasks: readonly Task[]): (Task | Step)[] {
  return tasks.flatMap((task) => [task, ...task.steps]);
}

/** A session's plan, joined to the file that it came from. Every change passes here, so every mark is saved. */
class SessionPlan {
  /** Whether `wilk run` is working through it. */
  isRunning = false;
  /** The step that the run has reached. */
  reached?: string;
  private opened?: PlanFile;

  constructor(private readonly session: Session) {}

  get current(): Plan {
    return this.session.state.plan ?? { tasks: [] };
  }

  step(id: string): Step | undefined {
    return findItem(this.current, id)?.step;
  }

  fileAt(path: string): PlanFile {
    const near = relative(this.session.cwd, path);
    const name = near.startsWith('..') || isAbsolute(near) ? path : near;
    return this.opened?.path === path ? this.opened : (this.opened = new PlanFile(path, name));
  }

  change(proposal: PlanProposal): void {
    const before = this.current;
    const event = this.session.commit(proposal);
    if (proposal.type === 'load_plan' || proposal.type === 'revise_plan') this.opened?.forgetIds();
    if (proposal.type === 'load_plan' || !this.current.source?.save) return;

    const old = event.type === 'plan_item' ? findItem(before, event.step?.id ?? event.task.id) : undefined;
    const was = new Map((old ? [old.step, old.task] : itemsOf(before.tasks)).map(({ id, checkbox }) => [id, checkbox]));
    const items = event.type === 'plan_item' ? [event.task, event.step ?? event.task] : itemsOf(this.current.tasks);
    this.save(items.filter(({ id, checkbox }) => was.has(id) && was.get(id) !== checkbox));
  }

  move(id: string, ...moves: StepMove[]): void {
    if (moves.length) this.change({ type: 'move_step', id, moves });
  }

  /** Does nothing to a step that has gone. */
  moveTo(id: string, status: PlanStatus): void {
    const step = this.step(id);
    if (step) this.move(id, ...movesTo(step, status));
  }

  /** A file that can't take its marks is no reason to stop the work. */
  save(items: readonly Pick<Step, 'id' | 'checkbox'>[]): void {
    const { source } = this.current;
    if (!source?.save || !items.length) return;
    const file = this.fileAt(source.path);
    try {
      file.mark(this.current, new Map(items.map(({ id, checkbox }) => [id, checkbox ?? ' '])));
    } catch (error) {
      const cause = codeOf(error) ? `It can't be written (${codeOf(error)}).` : messageOf(error);
      warnOnce(this.session, `Marks are not being saved in ${file.name}. ${cause}`);
    }
  }
}

export const planOf = perSession((session) => new SessionPlan(session));
