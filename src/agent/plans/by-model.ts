import { tellModel } from '../../tools/notices.ts';
import { claimStep } from '../../tools/plan/claim.ts';
import { planOf } from '../../tools/plan/session-plan.ts';
import { runLoop } from '../loop.ts';
import { mainAgent } from '../main-agent.ts';
import { briefing } from './briefing.ts';
import { byHand } from './by-hand.ts';
import { pickUpEdits } from './file-edits.ts';
import { afterCheck, setbackOf, type Assignment, type Setback } from './assignment.ts';

/** A step in prose. If the model stops without claiming it, its check decides, or failing that the user. */
export async function byModel(assignment: Assignment): Promise<Setback | undefined> {
  const { turn, file, id, place } = assignment;
  const given = planOf(turn.session).step(id);
  if (given) tellModel(turn.session, briefing(assignment, given));
  const agent = await mainAgent(turn);
  for (;;) {
    const { status, reason = '' } = await runLoop(agent);
    if (status !== 'completed') return { status, reason };
    let claim = (await pickUpEdits(turn, file, 'model')).find((ticked) => ticked.id === id);
    const step = await afterCheck(turn, id);
    if (step?.status !== 'IN_PROGRESS' && step?.status !== 'TODO') return claim && setbackOf(claim);
    if (step.check === null) return byHand(assignment, 'The model did not say that it is done.');
    if (!claim) {
      claim = await claimStep(place, step, 'model');
      tellModel(turn.session, claim.report);
    }
    if (claim.result !== 'missed') return setbackOf(claim);
  }
}
