import { modeOf } from '../protocol/mode.ts';
import type { Ending, Session, Turn } from '../runtime/context.ts';
import { openFile } from './file/edits.ts';
import { runPlan } from './run.ts';
import { commandWorker } from './workers/command.ts';
import { modelWorker } from './workers/model.ts';
import { personWorker } from './workers/person.ts';
import type { Workers } from './workers/worker.ts';

const NO_MODEL = 'It has no "run:", and no model is set.';

function workersFor(session: Session): Workers {
  const model = modelWorker();
  return {
    for({ run }) {
      if (run !== null) return commandWorker(run);
      return modeOf(session.invocation).connected ? model : personWorker(NO_MODEL);
    },
    person: personWorker,
  };
}

/** Throws a `UsageError` for a run that can't start. Otherwise gives the turn that runs it. */
export function prepareRun(
  session: Session,
  path: string,
  save: boolean,
): { title: string; work: (turn: Turn) => Promise<Ending> } {
  const file = openFile(session, path);
  return { title: `run ${file.name}`, work: (turn) => runPlan(turn, file, save, workersFor(session)) };
}
