// Changed tests and doubts go back to the worker once. At its second claim the step lands, and the user is told.
import type { Concern } from '../../../machines/attempt.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Gate } from '../candidate.ts';

const OUTPUT_BYTES_TOLD = 4000;

export const askOnce: Gate = ({ claim: { step, claimant, context } }, evidence) => {
  const { changedTests, doubts, runs } = evidence;
  const asked = context.session.state.run.attempts[step.id]?.askedAbout ?? [];
  const questions: { concern: Concern; cause: string; text: string[] }[] = [];
  if (changedTests?.run && !asked.includes('tests')) {
    const paths = changedTests.paths.join(', ');
    const text = [
      `its check passes only with these tests changed: ${paths}`,
      `As they stood:\n${withoutMiddle(changedTests.run.output, OUTPUT_BYTES_TOLD)}`,
      'Restore them, and fix the code. If they really had to change, claim the step again and give the reason: the user will be shown it.',
    ];
    questions.push({ concern: 'tests', cause: `passes only with ${oneLine(paths, 120)} changed`, text });
  }
  if (doubts[0] && !asked.includes('doubts')) {
    const text = [
      'there is reason to doubt the work.',
      ...doubts.map(({ detail }) => `- ${detail}`),
      'Mend that. If it is right as it is, claim the step again and give the reason: the user will be shown both.',
    ];
    questions.push({ concern: 'doubts', cause: oneLine(doubts[0].detail, 120), text });
  }
  if (claimant !== 'model' || !questions[0]) return evidence;
  return {
    kind: 'question',
    cause: questions[0].cause,
    report: `Step ${step.id} is not done: ${questions.map(({ text }) => text.join('\n')).join('\nAlso, ')}`,
    askedAbout: questions.map(({ concern }) => concern),
    check: step.check === null ? undefined : runs[0]?.command,
  };
};
