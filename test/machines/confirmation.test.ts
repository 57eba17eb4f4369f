import { describe, expect, test } from 'vitest';
import { getSimplePaths } from 'xstate/graph';
import { approvalOf, confirmationMachine, moveConfirmation, propose } from '../../machines/confirmation.ts';
import { Refusal } from '../../machines/refusal.ts';

const MOVES = [
  ...['ALLOW', 'DENY', 'ASK', 'YES', 'ALWAYS', 'NO', 'WITHDRAW'].map((type) => ({ type })),
  { type: 'REPLACE', text: 'edited' },
  { type: 'REPLACE', text: ' ' },
] as never[];

/** Every sequence of moves that the machine takes, with the text that it approves at the end. */
function everyRun(confirmation, taken: string[] = []) {
  const onward = MOVES.flatMap((move: { type: string }) => {
    try {
      return everyRun(moveConfirmation(confirmation, move as never), [...taken, move.type]);
    } catch (error) {
      if (error instanceof Refusal) return [];
      throw error;
    }
  });
  return [[taken.join(' '), approvalOf(confirmation)?.text], ...onward];
}

describe.each([
  [false, false, []],
  [true, false, [['ASK REPLACE', 'edited']]],
  [false, true, [['ASK ALWAYS', 'proposed']]],
])('taking text: %s, offering always: %s', (takesText, offersAlways, more) => {
  const input = { text: 'proposed', takesText, offersAlways };

  test('an approval comes from a rule or a yes, and by no other path', () => {
    const approved = everyRun(propose(input)).filter(([, text]) => text !== undefined);
    expect(approved).toEqual([['ALLOW', 'proposed'], ['ASK YES', 'proposed'], ...more]);
  });

  test('every state can be reached', () => {
    const reached = getSimplePaths(confirmationMachine, { input, events: MOVES }).map(({ state }) => state.value);
    expect(new Set(reached)).toEqual(new Set(Object.keys(confirmationMachine.states)));
  });
});
