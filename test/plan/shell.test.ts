import { expect, test } from 'vitest';
import { isUnfinished, syntaxErrorIn } from '../../src/plan/markdown/shell.ts';

const KEYWORDS = 'if then elif else fi for while until select in do done case esac function time coproc'.split(' ');
const WORDS = [...KEYWORDS, 'npm', '.', './a.sh', 'A=1', '-f', '--', 'x:y', '2'];

test('a command of plain words is judged as it is with a quoted word in place of the last', () => {
  const judged = (command: string) => [isUnfinished(command), syntaxErrorIn(command) !== undefined];
  for (const start of WORDS.flatMap((first) => WORDS.map((second) => `${first} ${second}`)))
    expect([start, ...judged(`${start} a`)]).toEqual([start, ...judged(`${start} 'a'`)]);
});

test.each(['if true', 'while true', 'for x in a b', 'case x in'])('%j is unfinished', (command) => {
  expect(isUnfinished(command)).toBe(true);
});
