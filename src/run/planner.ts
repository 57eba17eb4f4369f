import type { AgentHooks } from '../agent/agent.ts';
import type { Plan } from '../plan/model.ts';
import type { Session } from '../runtime/context.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { planHooksFor } from './agent-hooks.ts';
import type { Branch } from './branch/branch.ts';
import type { PlanFile } from './file/plan-file.ts';
import type { StandingLog } from './gates/standing.ts';
import type { PlanRun } from './run.ts';
import type { InPlace } from './targets/in-place.ts';

/**
 * What a session knows of its plan beyond the journal. The engine has one, and passes it to whatever works on the plan.
 * It only holds values, so that a session with no plan loads none of the code behind them.
 */
export class Planner {
  readonly hooks: AgentHooks = planHooksFor(this);
  /** The commands that the answer "all" has approved in this run. */
  readonly approved = new Set<string>();
  /** For each conversation that has a step of a run: what it was told of that step. */
  readonly orders = new Map<string, () => string>();
  readonly standing: StandingLog = { lastRuns: new Map(), spentMs: 0 };
  /** The targets of steps that are done in place: in the user's folder, or in the worktree of a prompt's turn. */
  readonly places = new WeakMap<Workspace, InPlace>();
  /** The plan's file, once it has been opened. */
  file?: PlanFile;
  /** The plan as it was when the file's markers were last brought up to date. */
  marked?: Plan;
  /** While a run is under way. */
  run?: PlanRun;
  /** While the session has one open. */
  branch?: Branch;

  constructor(readonly session: Session) {
    this.marked = session.state.plan;
    session.onEvent((event) => {
      if (event.type === 'plan') this.marked = event.plan;
      if (event.type === 'plan' || event.type === 'plan_revised') this.file?.forgetIds();
    });
    session.onClose(async () => {
      await session.idle();
      await this.branch?.close();
    });
  }
}
