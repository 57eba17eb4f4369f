// Work that a file holds in a form that is no step, so that a run doesn't end as done without it.
import type { DraftItem } from '../draft.ts';
import type { Block } from './blocks.ts';
import { labelOf } from './headings.ts';
import type { HeadingSteps, Section } from './sections.ts';
import { USE_FROM, type Warning } from './warnings.ts';

/** A tag of no tool that Wilk knows, or a heading that lacks its space. */
const LIKE_WORK = /^\s*<(?:step|phase|subtask|todo|story|milestone)[\s>]|^#{2,6}(?:Step|Phase|Task|\d)/;

/** A checklist may list the phases that the headings then describe. */
function notListed(sections: readonly Section[], items: readonly DraftItem[]): Section[] {
  const listed = new Set(sections.length ? items.map(({ text }) => labelOf(text)?.name.toLowerCase()) : []);
  return sections.filter(({ label }) => !label || !listed.has(label.name.toLowerCase()));
}

/** Under a heading for the work, those that lack the number that their neighbours have. */
function besideSteps(steps: readonly Section[]): Section[] {
  const lists = new Set(steps.map(({ parent }) => parent).filter((parent) => parent?.isForWork && !parent.label));
  return [...lists]
    .flatMap((list) => list?.children ?? [])
    .filter(({ heading, isAside, label, isNumbered }) => !label && !isNumbered && !isAside && !heading?.criteria);
}

/** `items` are the tasks and steps that were read. */
export function unreadWork(
  root: Section,
  { steps, passedOver }: HeadingSteps,
  blocks: readonly Block[],
  items: readonly DraftItem[],
): Warning[] {
  const { all } = root;
  // Then what was read is plain lists or criteria, which may well be beside the point.
  const isGuess = !steps.length && !all.some(({ hasMainWork }) => hasMainWork);
  const missed = [...passedOver, ...besideSteps(steps)];
  const read = new Set(isGuess || missed.length ? items.map(({ line }) => line) : []);
  const holdsNoStep = (section: Section): boolean =>
    !section.all.some(({ heading, items: own }) => read.has(heading?.line) || own.some(({ line }) => read.has(line)));
  const lines = [
    ...(isGuess
      ? all.filter((section) => (section.isForWork || section.isNumbered) && !section.isAside && holdsNoStep(section))
      : notListed(missed, items).filter(holdsNoStep)
    ).map(({ heading }) => heading?.line ?? 0),
    ...blocks
      .filter((block) =>
        block.kind === 'fence' ? isGuess && /^\s*<task[\s>]/m.test(block.content) : LIKE_WORK.test(block.source),
      )
      .map(({ line }) => line),
  ].sort((a, b) => a - b);
  const [line] = lines;
  if (!items.length) return [];
  if (line === undefined) {
    const isAllAside =
      isGuess && all.every(({ isAside, items: own }) => isAside || !own.some((item) => read.has(item.line)));
    const text = `every step comes from a list beside the work, such as this one. ${USE_FROM}`;
    return isAllAside ? [{ line: items[0]?.line ?? 0, text }] : [];
  }
  const others = lines.length > 1 ? `, like ${lines.length - 1} more below` : '';
  return [{ line, text: `this looks like work and is no step${others}. ${USE_FROM}` }];
}
