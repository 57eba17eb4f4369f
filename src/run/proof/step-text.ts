// What a step's own words ask to have changed.
import { basename, parse } from 'node:path';
import { stepsOf } from '../../plan/items.ts';
import type { Step } from '../../plan/model.ts';
import { perSession, type Session } from '../../runtime/context.ts';
import { planOf } from '../session-plan.ts';

/** The words before and after a name that show it to be the judge of the work, and not its object. */
const BEFORE_JUDGE = 'run|running|execute|using|via|that|which|by|with|see|per|against|satisfy|according to';
const AFTER_JUDGE = 'finds|found|reports|checks|verifies|expects|shows|fails|complains|wants|catches|requires';

const linesOf = ({ description, notes }: Step): string[] => [description, ...notes];
const knownLinesOf = perSession(() => new Set<string>());

/** Takes the plan's wording as it is. What is added later may be a model's, and gives no leave to change a file. */
export function noteWording(session: Session): void {
  const known = knownLinesOf(session);
  known.clear();
  for (const line of planOf(session).tasks.flatMap(stepsOf).flatMap(linesOf)) known.add(line);
}

export function textOf(session: Session, steps: readonly Step[]): string {
  const known = knownLinesOf(session);
  return steps
    .flatMap(linesOf)
    .filter((line) => known.has(line))
    .join('\n');
}

/** The sentences of a step's text that could ask for a change: not "don't touch it", nor "make it pass". */
export function requestsIn(text: string): string[] {
  return text
    .split(/[.;!?](?:\s|$)|\n|,? (?=so that|so |until |without |but )/)
    .filter((part) => !/\b(?:not|never|without|leave|keep|pass(?:es|ing)?|green|succeeds?)\b|n['’]t\b/i.test(part));
}

const literally = (text: string): string => text.replace(/[^\w]/g, '\\$&');

/** Whether what `pattern` matches is the object of some request. */
function isAskedFor(text: string, pattern: string): boolean {
  const name = `(?<![\\w-])${pattern}(?![\\w-])`;
  const mention = new RegExp(name);
  const asJudge = new RegExp(`\\b(?:${BEFORE_JUDGE})\\W+(?:\\S+ )?\\S*${name}|${name}\\W+(?:${AFTER_JUDGE})\\b`, 'i');
  return requestsIn(text).some((part) => mention.test(part) && !asJudge.test(part));
}

export function asksToChange(text: string, path: string, isNew: boolean): boolean {
  const name = basename(path);
  const runner = name === 'conftest.py' ? 'pytest' : (/[a-z]+/i.exec(name)?.[0] ?? '');
  const setUp = new RegExp(
    `\\b(?:set ?up|configure|install|add|switch to|migrate to) \\W?${runner}\\b(?! tests?)`,
    'i',
  );
  return isAskedFor(text, literally(name)) || (isNew && requestsIn(text).some((part) => setUp.test(part)));
}

/** "Make greet shout" is about greet.sh. */
export function asksToChangeProgram(text: string, path: string): boolean {
  return isAskedFor(text, literally(parse(path).name));
}

/** For one of the `scripts` of package.json. */
export function asksForScript(text: string, script: string): boolean {
  const name = `\\W?${literally(script)}\\W?`;
  return isAskedFor(text, `(?:${name}(?:(?:,| and) \\S+)* scripts?|scripts?(?: to| for|:)?[ .]${name})`);
}
