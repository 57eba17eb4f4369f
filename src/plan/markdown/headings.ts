// What a heading says of all that is under it, in the words of the tools that write plans.

/** What is listed to see that the work is done: by commands, by a person, or by either. */
export type Criteria = 'automated' | 'manual' | 'any';

// A pattern with both \p{L} and the i flag takes milliseconds to compile, so these are for `wordsOf` a heading.
const heading = (words: string): RegExp => new RegExp(`^(?:${words})`, 'i');
const whole = (words: string): RegExp => heading(`(?:${words})(?: ?\\(.*\\))?[^a-z]*$`);

const AUTOMATED = whole('automat(?:ed|ic) (?:verification|validation|checks?)');
const MANUAL = whole('(?:manual|human) (?:verification|validation|checks?|test(?:s|ing)?|QA)(?: steps| checklist)?');
const SHORT_FORM = whole('(automated|manual)');
const CRITERIA = whole(
  '(?:success|acceptance|exit) criteria|definition of done|(?:verification|validation|test|testing) (?:plan|steps|strategy|checklist)|' +
    '(?:final|session|review|QA) checklist|verification|validation|testing',
);
const ASIDE = heading(
  'context|background|overview|summary|notes|(?:\\w+ )?files\\b|(?:out of |non-)(?:scope|goals)|what we.{1,4} not|risks|(?:open )?questions|references|' +
    'ideas|future|deferred|follow-ups?\\b|(?:rejected )?alternative|assumptions|root cause|current state|(?:\\w+ ){0,2}decisions|' +
    'rollback|rollout|timeline|phased delivery',
);
const WORK = /\b(?:implementation|changes|steps|tasks|phases|milestones|plan|approach|fix(?:es)?|solution|work)\b/i;
const LABEL =
  /^[^\p{L}\d]*((?:([Ss]tep|STEP)|[Pp]hase|PHASE|[Tt]ask|TASK|Unit|Stage|Milestone) (?:\d[\d.]*[a-z]?|[A-Z]|[IVX]+)\b|U\d+[a-z]?(?=[.:]))/u;
/** As in "2.1 Parse", "B. Parse" or "Change 2: Parse". Options are no sequence of work. */
const NUMBER =
  /^[^\p{L}\d]*(?:\d+(?:\.\d+)+ |(?:\d+[a-z]?|[A-Z])[.):] |(?!Option|Alternative|Approach)\p{L}+ (?:\d+|[A-Z])(?:[:.]| [-–—]) )/u;

/** Before its words, a heading may have an emoji, bold marks or a number. */
export const wordsOf = (text: string): string => text.replace(/^\P{L}+/u, '');

/** `outer` is what the heading above it lists. */
export function criteriaOf(title: string, outer?: Criteria): Criteria | undefined {
  if (title.length > 80) return undefined;
  const text = wordsOf(title);
  if (outer && SHORT_FORM.test(text)) return /manual/i.test(text) ? 'manual' : 'automated';
  if (AUTOMATED.test(text)) return 'automated';
  if (MANUAL.test(text)) return 'manual';
  return CRITERIA.test(text) ? (outer ?? 'any') : undefined;
}

/** Whether it is about the work, and no part of it. */
export const isAside = (text: string): boolean => ASIDE.test(wordsOf(text));
export const isForWork = (text: string): boolean => WORK.test(text);
export const startsWithNumber = (text: string): boolean => NUMBER.test(text);

/** Such as "Step 2" or "Phase B". All but a step stand for themselves, as a task does. */
export function labelOf(text: string): { name: string; isTask: boolean } | undefined {
  const [, name, step] = LABEL.exec(text) ?? [];
  return name === undefined ? undefined : { name, isTask: step === undefined };
}
