// Answering, accepting and landing from the report.
import { paragraphs } from '../../../widgets/text/wrap.ts';
import { isQuestioned } from '../../session/step-marks.ts';
import type { Controls } from '../controls.ts';

export async function replyTo(controls: Controls, step: string, words: string): Promise<void> {
  if (!(await controls.request({ type: 'reply', replies: [{ step, words }] }))) controls.composer.restore(words);
}

/** The selected step, if it has doubts or changed tests that wait for the user. */
export function stepToAccept({ screen: { panes } }: Controls): string | undefined {
  if (panes.stepInReview === undefined) return undefined;
  const row = panes.reportPresenter.outline?.sections
    .find(({ needsYou }) => needsYou)
    ?.rows.find(({ id }) => id === panes.stepInReview);
  return row && isQuestioned(row.mark) ? row.id : undefined;
}

export async function accept(controls: Controls): Promise<void> {
  const { screen } = controls;
  const reply = await controls.request({ type: 'reply', replies: [{ step: stepToAccept(controls), accept: true }] });
  if (!reply) return;
  // Its row moves, and another step must not take its place under the cursor.
  screen.panes.sheet = screen.panes.report;
  screen.panes.report.viewport.follow();
  screen.flash = reply.text;
}

export const canLand = ({ screen: { panes }, questions }: Controls): boolean =>
  panes.isReviewing && !questions.current && panes.reportPresenter.outline?.next.land !== undefined;

export async function land(controls: Controls): Promise<void> {
  const { screen, questions } = controls;
  // Elsewhere the same key repaints, and habit may press it for that.
  screen.loop.repaint();
  const { text = '', previewed, isHeld } = (await controls.request({ type: 'land', apply: false })) ?? {};
  if (isHeld) screen.panes.showText({ name: 'Not landed', lines: (width) => paragraphs(text, width) }, true);
  else if (previewed && (await questions.confirm({ prompt: 'Land it?', subject: text })))
    await controls.request({ type: 'land', apply: true, previewed });
  screen.loop.drawNow();
}
