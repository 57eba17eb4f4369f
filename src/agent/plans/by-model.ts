import { describePlan } from '../../plan/describe.ts';
import type { Step } from '../../plan/model.ts';
import { claimStep } from '../../tools/plan/claim.ts';
import { planOf } from '../../tools/plan/session-plan.ts';
import { runLoop } from '../loop.ts';
import { mainAgent } from '../main-agent.ts';
import { byHand } from './by-hand.ts';
import { pickUpEdits } from './file-edits.ts';
import { afterCheck, setbackOf, type Job, type Setback } from './job.ts';
import { tellModel } from './notes.ts';

const STEPS_SHOWN = 12;

function briefing({ turn, file }: Job, { id, description, notes, check }: Step): string {
  const { current } = planOf(turn.session);
  const line = file.itemsIn(current).get(id)?.line;
  return [
    `The user is running ${file.name}. ${describePlan(current, { most: STEPS_SHOWN, around: id })}`,
    '',
    `Do step ${id} now, and no other: ${description}`,
    ...notes.map((note) => `- ${note}`),
    ...(line === undefined ? [] : [`It is at line ${line + 1} of the file, where the text around it may say more.`]),
    ...(check === null ? [] : [`It is done when this passes: ${check}`]),
    `Then complete step ${id} in the plan, or mark it FAILED or BLOCKED and say why. Wilk marks the file itself.`,
  ].join('\n');
}

/** A step in prose. If the model stops without claiming it, its check decides, or failing that the user. */
export async function byModel(job: Job): Promise<Setback | undefined> {
  const { turn, file, id, place } = job;
  const given = planOf(turn.session).step(id);
  if (given) tellModel(turn.session, briefing(job, given));
  const agent = await mainAgent(turn);
  for (;;) {
    const { status, reason = '' } = await runLoop(agent);
    if (status !== 'completed') return { status, reason };
    let claim = (await pickUpEdits(turn, file, 'model')).find((ticked) => ticked.id === id);
    const step = await afterCheck(turn, id);
    if (step?.status !== 'IN_PROGRESS' && step?.status !== 'TODO') return claim && setbackOf(claim);
    if (step.check === null) return byHand(job, 'The model did not say that it is done.');
    if (!claim) {
      claim = await claimStep(place, step, 'model');
      tellModel(turn.session, claim.report);
    }
    if (claim.result !== 'missed') return setbackOf(claim);
  }
}
