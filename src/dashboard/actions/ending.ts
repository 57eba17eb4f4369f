import type { Controls } from '../controls.ts';

/** Ends the session, after asking if that would cut work short. */
export async function quit(controls: Controls): Promise<void> {
  const { state } = controls.screen.view;
  if (state.isWorking || state.hasLiveJobs) {
    const subject = `${state.isWorking ? 'A turn is under way' : 'A background job is running'}. Ctrl+D leaves it running instead.`;
    if (!(await controls.questions.confirm({ prompt: 'Stop it and quit?', subject }))) return;
  }
  if (await controls.request({ type: 'stop' })) controls.leave();
}

const AGAIN_TO_QUIT = 'Press Ctrl+C again to quit.';

/** Ctrl+C ends the nearest thing: the turn, or else a dialog, the draft, and at last the session. */
export async function interrupt(controls: Controls): Promise<void> {
  const { screen, composer, questions } = controls;
  const hadDialog = screen.dialogs.current !== undefined;
  screen.dialogs.close();
  const hadQuestion = questions.cancelOwn();
  if (screen.view.state.isWorking) await controls.request({ type: 'interrupt' });
  else if (screen.lastFlash === AGAIN_TO_QUIT) await quit(controls);
  else if (!hadDialog && !hadQuestion) {
    composer.history.add(composer.buffer.text);
    composer.clear();
    screen.flash = AGAIN_TO_QUIT;
  }
}

/** Esc closes the nearest thing, and interrupts only when there is nothing to close. */
export async function escape(controls: Controls): Promise<void> {
  const { panes, view } = controls.screen;
  const isMoved = [panes.plan, panes.work, panes.tasks, panes.log].some(
    ({ viewport }) => !viewport.isFollowing || viewport.cursor,
  );
  if (controls.questions.cancelOwn()) return;
  if (panes.sheet || panes.isZoomed || isMoved) panes.back();
  else if (view.state.isWorking) await controls.request({ type: 'interrupt' });
}
