import { Refusal } from '../../../machines/refusal.ts';
import { MAIN } from '../../protocol/conversations.ts';
import type { Result } from '../../protocol/intents.ts';
import { changesSomething, runsByFile } from '../../session/revisions.ts';
import { redoOf, undoOf, type Rewind } from '../../session/rewind.ts';
import type { Session } from '../../runtime/context.ts';
import { tellModel } from '../../runtime/notices.ts';
import { foresee, restore } from '../../workspace/checkpoints/restore.ts';
import { exceptions, previewText, reportText } from '../undo-wording.ts';
import type { Handlers } from './handlers.ts';

function preview(session: Session, rewind: Rewind): Result {
  const foreseen = foresee(session.project.root, rewind.revisions);
  if (foreseen.done.length || rewind.hasEarlier) return { text: previewText(rewind, foreseen) };
  const refusal = `There is nothing to ${rewind.direction}: no file of ${rewind.subject} can be changed back.`;
  throw new Refusal([refusal, ...exceptions(rewind, foreseen)].join('\n'));
}

async function carryOut(session: Session, rewind: Rewind): Promise<Result> {
  const restoration = await restore(session.project.store, rewind.revisions, rewind.since);
  const text = reportText(rewind, restoration);
  const { done: revisions, faults } = restoration;
  // With nothing recorded, it can be tried again once the fault is fixed.
  if (faults.length && !revisions.length) throw new Error(exceptions(rewind, restoration).join('\n'));
  const checkpoints = rewind.checkpoints.map(({ seq }) => seq);
  session.commit({ type: 'restored', direction: rewind.direction, checkpoints, revisions });
  session.commit({ type: 'notice', level: faults.length ? 'warning' : 'info', text });
  const note = `The user ran ${rewind.direction}, so read these files again before you rely on them.\n${text}`;
  tellModel({ session, conversation: MAIN }, note);
  return { text };
}

function offer(session: Session, plan: () => Rewind, apply: boolean): Promise<Result> {
  if (session.state.isWorking) throw new Refusal('A turn is under way. Wait for it, or interrupt it, and try again.');
  return session.project.writeLock.run(async () => {
    const rewind = plan();
    const previewed = preview(session, rewind);
    return apply ? carryOut(session, rewind) : previewed;
  });
}

export const undoHandlers: Handlers<'undo' | 'redo' | 'diff'> = {
  undo: (engine, { toStep, apply }) => offer(engine, () => undoOf(engine.state, toStep), apply),

  redo: (engine, { apply }) => offer(engine, () => redoOf(engine.state), apply),

  async diff(engine) {
    const { checkpoints } = engine.state;
    const runs = runsByFile(checkpoints.flatMap(({ revisions }) => revisions));
    const { patchOf } = await import('../../workspace/checkpoints/patch.ts');
    const patch = await patchOf(engine.project.store, runs.flat().filter(changesSomething));
    const isWhole = checkpoints.every((event) => event.type === 'restored' || !(event.missing ?? event.uncopied));
    const caveat = isWhole ? '' : 'Some calls made changes of which no copy was kept, and those are not shown.';
    return { text: [patch, caveat].filter(Boolean).join('\n') || 'This session has changed no files.' };
  },
};
