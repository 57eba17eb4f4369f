import { expect, test } from 'vitest';
import { UNASKED, conversation } from '../support/conversation.ts';
import { use } from '../support/model.ts';

async function asked(options: string[], answer: string | object) {
  const wilk = await conversation({
    settings: UNASKED,
    script: [use('ask_user', { question: 'What next?', options })],
  });
  await wilk.begin('go');
  const question = await wilk.answer(answer);
  await wilk.ended();
  return { question, row: wilk.row('Ask("What next?")'), told: wilk.model.results()[0] };
}

test.each([
  [{ kind: 'text', text: 'Fix them' }, 'completed', 'The user chose: Fix them'],
  [{ kind: 'text', text: 'Only the first' }, 'completed', 'The user answered: Only the first'],
  [{ kind: 'no', reason: 'later' }, 'skipped', 'none of these. They said: later'],
  ['yes', 'completed', 'named no option'],
  ['nobody', 'skipped', 'Nobody was there'],
])('asks even when nothing else does, and passes on the answer %j', async (answer, status, result) => {
  const { question, row, told } = await asked(['Show the report', 'Fix them'], answer);
  expect(question).toMatchObject({ kind: 'choice', subject: 'What next?', options: ['Show the report', 'Fix them'] });
  expect([row.status, told]).toEqual([status, expect.stringContaining(result)]);
});

test.each([
  [['1. Custom prompt', '2) Fix\nthem'], ['Fix them']],
  [['Fix', 'Fix', ' '], ['Fix']],
  [
    ['2. Deploy', '1.5 GB'],
    ['2. Deploy', '1.5 GB'],
  ],
])('the options %j are shown as %j', async (offered, shown) => {
  expect((await asked(offered, 'no')).question.options).toEqual(shown);
});
