// Each commit of Wilk's says what it is, so the branch itself is the record of what has landed.
import { createHash } from 'node:crypto';
import { stepsOf } from '../plan/items.ts';
import { DOUBT_KINDS, type Plan, type Proof, type StepFacts } from '../plan/model.ts';
import { displayTitle } from '../plan/title.ts';
import { oneLine } from '../text/sanitise.ts';
import { logOf, type Commit } from './log.ts';
import type { Repository } from './repository.ts';

/** Digests of a commit's tree, and of what it changes: see proved-files.ts. */
export interface ProvedFiles {
  tree: string;
  change: string;
  /** Somebody had amended the commit before this proof. */
  wasAmended?: boolean;
}

/** What a step's commit says of it. */
export interface StepNotes extends Pick<StepFacts, 'proof' | 'testsChanged' | 'doubts' | 'isUnread' | 'isAccepted'> {
  /** As the plan was numbered then. */
  id: string;
  /** The plan's path from the top of the repository. */
  plan: string;
  /** Tells apart the plans that have been at that path. Empty in a commit of the first releases. */
  planId: string;
  /** The same for a step after the plan has been renumbered: see `keysOfSteps`. */
  key: string;
  /** A digest of the step's own check, which tells whether the proof is of today's. */
  check?: string;
  /** Absent in a commit of an earlier release. */
  files?: ProvedFiles;
  subject: string;
  note?: string;
  /** Lines that somebody has added, such as a sign-off. */
  otherTrailers?: string[];
}

export interface StepCommit extends StepNotes {
  commit: string;
}

type Trailer = readonly [name: string, value: string | undefined];

const PROOFS: Proof[] = ['turned', 'passed', 'tests_changed', 'doubted'];
/** In place of a proof, for a check that never reads the step's work. */
const UNREAD = 'unread';
const BODY_WIDTH = 72;

export const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 12);
export const checkDigestOf = (check: string | null): string | undefined =>
  check === null ? undefined : digestOf(check);
const keyOf = (task: string, text: string, occurrence: number): string =>
  digestOf(JSON.stringify([task, text, occurrence]));

/** By step id: a digest of its task's title, its own words, and how many steps before it have the same. */
export function keysOfSteps({ tasks }: Plan): Map<string, string> {
  const counts = new Map<string, number>();
  const keys = new Map<string, string>();
  for (const task of tasks) {
    const title = oneLine(displayTitle(task));
    for (const step of stepsOf(task)) {
      const text = oneLine(displayTitle(step));
      const occurrence = (counts.get(`${title}\n${text}`) ?? 0) + 1;
      counts.set(`${title}\n${text}`, occurrence);
      keys.set(step.id, keyOf(title, text, occurrence));
    }
  }
  return keys;
}

export const idsByKey = (plan: Plan): Map<string, string> =>
  new Map([...keysOfSteps(plan)].map(([id, key]) => [key, id]));

/** Breaks long lines at spaces, since many projects lint a message's width. */
const wrapped = (text: string): string =>
  text.replace(new RegExp(`(?=.{${BODY_WIDTH + 1}})(.{0,${BODY_WIDTH - 1}}\\S) (?=\\S)`, 'g'), '$1\n');

function messageOf(paragraphs: readonly (string | undefined)[], trailers: readonly Trailer[]): string {
  const lines = trailers.flatMap(([name, value]) => (value === undefined ? [] : `Wilk-${name}: ${value}`));
  return [...paragraphs, lines.join('\n')].filter(Boolean).join('\n\n');
}

export function stepMessage(step: StepNotes): string {
  const { id, subject, note, plan, planId, key, check, files, proof, testsChanged = [], doubts = [] } = step;
  const message = messageOf(
    [subject, note && wrapped(note)],
    [
      ['Step', id],
      ['Plan', plan],
      [
        'Key',
        [planId, key, check, files?.tree, files?.change, files?.wasAmended ? 'amended' : '']
          .join('.')
          .replace(/\.+$/, ''),
      ],
      ['Proof', step.isUnread ? UNREAD : proof],
      ...testsChanged.map((path): Trailer => ['Test-Changed', oneLine(path)]),
      ...doubts.map(({ kind, detail }): Trailer => ['Doubt', `${kind} ${oneLine(detail, Infinity)}`]),
      ['Accepted', step.isAccepted ? 'yes' : undefined],
    ],
  );
  return [message, ...(step.otherTrailers ?? [])].join('\n');
}

export const promptMessage = (subject: string, session: string): string => messageOf([subject], [['Session', session]]);

/** For an empty commit. It settles what its step's commits so far left open, and no later one's. */
export const acceptMessage = (subject: string, { key }: StepNotes): string => messageOf([subject], [['Accepts', key]]);

/** In git's own words, so that a revert by the user reads the same. `key` is that of its step. */
export function revertMessage(target: { commit: string; subject: string; key?: string }, why: string): string {
  const { commit, subject, key = 'prompt' } = target;
  return messageOf([`Revert "${subject}"`, `This reverts commit ${commit}.`, why], [['Reverts', key]]);
}

/** The values of one of Wilk's trailers, such as `Session`. */
export function trailersIn(message: string, name: string): string[] {
  const start = `Wilk-${name}:`;
  const lines = message.slice(message.lastIndexOf('\n\n') + 1).split('\n');
  return lines.flatMap((line) => (line.startsWith(start) ? line.slice(start.length).trim() : []));
}

export function stepIn({ commit, subject, message }: Commit): StepCommit | undefined {
  const all = (name: string): string[] => trailersIn(message, name);
  const one = (name: string): string | undefined => all(name)[0];
  const [plan, proof, testsChanged] = [one('Plan'), one('Proof'), all('Test-Changed')];
  if (plan === undefined) return undefined;
  const paragraphs = message.split('\n\n');
  // The first releases spelt the key out.
  const spelt = (): string => keyOf(one('Task') ?? '', one('Text') ?? '', Number(one('Occurrence')));
  const [planId = '', key = spelt(), check = one('Check'), tree, change, amended] = one('Key')?.split('.') ?? [];
  const doubts = all('Doubt').flatMap((line) => {
    const kind = DOUBT_KINDS.find((known) => line.startsWith(`${known} `));
    return kind ? { kind, detail: line.slice(kind.length + 1) } : [];
  });
  return {
    commit,
    id: one('Step') ?? '',
    plan,
    planId,
    key,
    check: check || undefined,
    files: tree && change ? { tree, change, wasAmended: amended !== undefined } : undefined,
    subject,
    note: paragraphs.slice(1, -1).join('\n\n') || undefined,
    otherTrailers: paragraphs.at(-1)?.match(/^(?!Wilk-).+/gm) ?? undefined,
    proof: PROOFS.find((known) => known === proof),
    isUnread: proof === UNREAD || undefined,
    testsChanged: testsChanged.length ? testsChanged : undefined,
    doubts: doubts.length ? doubts : undefined,
    isAccepted: one('Accepted') === 'yes' || undefined,
  };
}

/** The commit that each revert among these takes back, if that is among them too. */
export function revertsIn(commits: readonly Commit[]): Map<string, string> {
  const reverts = new Map<string, string>();
  for (const [at, { commit, subject, message }] of commits.entries()) {
    const named = /^This reverts commit (\w{40,})/m.exec(message)?.[1];
    if (!named || trailersIn(message, 'Plan').length) continue;
    // A rebase changes the hash that the message names, but no subject.
    const [, verb, quoted] = /^(Revert|Reapply) "(.*)"$/.exec(subject) ?? [];
    const wanted = verb === 'Reapply' ? `Revert "${quoted}"` : quoted;
    const taken = new Set(reverts.values());
    const earlier = commits.slice(0, at);
    const alike = earlier.filter((each) => each.subject === wanted && !taken.has(each.commit));
    const [key] = trailersIn(message, 'Reverts');
    const target =
      earlier.find((each) => each.commit === named) ??
      alike.findLast((each) => key && stepIn(each)?.key === key) ??
      alike.at(-1);
    if (target) reverts.set(commit, target.commit);
  }
  return reverts;
}

/** Those of these commits that no later one has taken back. */
export function withoutReverted(commits: readonly Commit[]): Commit[] {
  const reverted = new Set<string>();
  // Newest first, since a revert can itself be reverted.
  for (const [commit, target] of [...revertsIn(commits)].reverse()) if (!reverted.has(commit)) reverted.add(target);
  return commits.filter(({ commit }) => !reverted.has(commit));
}

/** The steps' commits that stand, oldest first. Of a step that has several, the newest speaks for all its work. */
export function stepsIn(commits: readonly Commit[]): StepCommit[] {
  const steps: StepCommit[] = [];
  for (const commit of withoutReverted(commits)) {
    const [step, [key]] = [stepIn(commit), trailersIn(commit.message, 'Accepts')];
    const accepted = key && steps.findLast((each) => each.key === key);
    if (step) steps.push(step);
    else if (accepted) accepted.isAccepted = true;
  }
  return steps;
}

/** The same for a long history, of which only what bears on steps is read. */
export async function stepCommitsIn(repository: Repository, revision: string, since: string): Promise<StepCommit[]> {
  const wanted = ['^Wilk-Plan: ', '^Wilk-Accepts: ', '^This reverts commit '].map((start) => `--grep=${start}`);
  return stepsIn(await logOf(repository, [revision], [`--since=${since}`, ...wanted]));
}

/** The newest commit of each step, by its key. */
export const newestByKey = <Step extends { key: string }>(steps: readonly Step[]): Map<string, Step> =>
  new Map(steps.map((step) => [step.key, step]));
