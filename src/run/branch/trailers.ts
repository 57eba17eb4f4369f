// Each step's commit says which step it is, so the branch itself is the record of what has landed.
import { createHash } from 'node:crypto';
import { stepsOf } from '../../plan/items.ts';
import { DOUBT_KINDS, type Plan, type Proof, type StepFacts } from '../../plan/model.ts';
import { displayTitle } from '../../plan/title.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Repository } from '../../git/repository.ts';

/** What makes a step the same one after the plan has been renumbered. */
export interface StepKey {
  task: string;
  text: string;
  occurrence: number;
}

export interface StepCommit extends StepKey, Pick<StepFacts, 'proof' | 'testsChanged' | 'doubts' | 'isUnread'> {
  commit: string;
  plan: string;
  /** A digest of the step's own check, which tells whether the proof is of today's. */
  check?: string;
  note?: string;
}

const PROOFS: Proof[] = ['turned', 'passed', 'tests_changed', 'doubted'];
/** In place of a proof, for a check that never reads the step's work. */
const UNREAD = 'unread';

export const keyText = ({ task, text, occurrence }: StepKey): string => JSON.stringify([task, text, occurrence]);

export const digestOf = (check: string | null): string | undefined =>
  check === null ? undefined : createHash('sha256').update(check).digest('hex').slice(0, 12);

/** By step id. */
export function keysOfSteps({ tasks }: Plan): Map<string, StepKey> {
  const counts = new Map<string, number>();
  const keys = new Map<string, StepKey>();
  for (const task of tasks) {
    const title = oneLine(displayTitle(task));
    for (const step of stepsOf(task)) {
      const text = oneLine(displayTitle(step));
      const occurrence = (counts.get(`${title}\n${text}`) ?? 0) + 1;
      counts.set(`${title}\n${text}`, occurrence);
      keys.set(step.id, { task: title, text, occurrence });
    }
  }
  return keys;
}

/** Each step's id, by the text of its key. */
export const idsByKey = (plan: Plan): Map<string, string> =>
  new Map([...keysOfSteps(plan)].map(([id, key]) => [keyText(key), id]));

export function stepMessage(id: string, step: Omit<StepCommit, 'commit'>): string {
  const { text, note, plan, task, occurrence, proof, check, testsChanged = [], doubts = [], isUnread } = step;
  const trailers = [
    ['Step', id],
    ['Plan', plan],
    ['Task', task],
    ['Text', text],
    ['Occurrence', String(occurrence)],
    ['Proof', isUnread ? UNREAD : proof],
    ['Check', check],
    ...testsChanged.map((path) => ['Test-Changed', oneLine(path)]),
    ...doubts.map(({ kind, detail }) => ['Doubt', `${kind} ${oneLine(detail)}`]),
  ].flatMap(([name, value]) => (value === undefined ? [] : `Wilk-${name}: ${value}`));
  return [text || `Step ${id}`, note, trailers.join('\n')].filter(Boolean).join('\n\n');
}

/** In git's own words, so that a revert by the user reads the same. */
export function revertMessage({ text, commit }: Pick<StepCommit, 'text' | 'commit'>, why: string): string {
  return `Revert "${text}"\n\nThis reverts commit ${commit}.\n\n${why}\n\nWilk-Reverts: ${commit}`;
}

function parseStep(commit: string, message: string): StepCommit | undefined {
  const paragraphs = message.trim().split('\n\n');
  const trailers = [...(paragraphs.at(-1) ?? '').matchAll(/^Wilk-([\w-]+): ?(.*)$/gm)];
  const all = (name: string): string[] =>
    trailers.filter((found) => found[1] === name).map(([, , value = '']) => value);
  const [plan, task = '', text = '', occurrence, proof, check] = [
    'Plan',
    'Task',
    'Text',
    'Occurrence',
    'Proof',
    'Check',
  ].map((name) => all(name)[0]);
  if (plan === undefined) return undefined;
  const testsChanged = all('Test-Changed');
  const doubts = all('Doubt').flatMap((line) => {
    const kind = DOUBT_KINDS.find((known) => line.startsWith(`${known} `));
    return kind ? { kind, detail: line.slice(kind.length + 1) } : [];
  });
  return {
    commit,
    doubts: doubts.length ? doubts : undefined,
    isUnread: proof === UNREAD || undefined,
    plan,
    task,
    text,
    occurrence: Number(occurrence),
    proof: PROOFS.find((known) => known === proof),
    check,
    testsChanged: testsChanged.length ? testsChanged : undefined,
    note: paragraphs.length > 2 ? paragraphs[1] : undefined,
  };
}

/** The steps that `git log` finds with these arguments and that nobody has reverted, oldest first. */
export async function stepCommitsIn(repository: Repository, range: readonly string[]): Promise<StepCommit[]> {
  const log = await repository.git([
    'log',
    '-z',
    '--reverse',
    '--topo-order',
    '--format=%H%n%B',
    '--grep=^Wilk-Plan: ',
    '--grep=This reverts commit ',
    ...range,
    '--',
  ]);
  const steps: StepCommit[] = [];
  const reverts = new Map<string, string>();
  for (const entry of log.split('\0')) {
    const [, commit = '', message = ''] = /^(\w+)\n([^]*)/.exec(entry) ?? [];
    const step = parseStep(commit, message);
    const target = /This reverts commit (\w{40,})/.exec(message)?.[1];
    if (step) steps.push(step);
    else if (target) reverts.set(commit, target);
  }
  const reverted = new Set<string>();
  // Newest first, since a revert can itself be reverted.
  for (const [commit, target] of [...reverts].reverse()) if (!reverted.has(commit)) reverted.add(target);
  return steps.filter(({ commit }) => !reverted.has(commit));
}
