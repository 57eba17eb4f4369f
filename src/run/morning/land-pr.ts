// `wilk land --pr`: a landing up to the fast-forward, and in its place a push and a pull request.
import { hideKeys } from '../../config/keys.ts';
import { SHORTEST_SECRET } from '../../config/secret-variables.ts';
import { publishable, reportForReviewers, withReport } from '../../forge/body.ts';
import type { PullRequest } from '../../forge/forge.ts';
import { leaseFor, push } from '../../forge/push.ts';
import { remoteFor, type Remote } from '../../forge/remote.ts';
import { planTitle } from '../../plan/title.ts';
import { reportMarkdown } from '../../report/markdown.ts';
import { reportOutlineOf } from '../../report/outline.ts';
import type { Ending, Session, Turn } from '../../runtime/context.ts';
import { inform } from '../../runtime/notices.ts';
import { messageOf } from '../../text/errors.ts';
import { listOf, plural } from '../../text/format.ts';
import { escapeMarkdown } from '../../text/markdown.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Branch } from '../branch/branch.ts';
import { commitRulesFor } from '../branch/commit-rules.ts';
import { branchReader } from '../branch/facts.ts';
import type { Planner } from '../planner.ts';
import { prepareBranch, withBranch } from './prepare.ts';
import { describeLeft, describePreparing, whyNotLandable } from './preview.ts';
import { newestCommits, readBranch, type SessionBranch } from './session-branch.ts';

const TITLE_LENGTH = 200;

interface Destination extends Remote {
  /** The open one, if there is one. */
  pull?: PullRequest;
  lease: string;
}

export function whyNoPullRequest(branch: SessionBranch): string | undefined {
  return branch.merge === 'merged' ? `${branch.base} has the work of ${branch.name} already.` : whyNotLandable(branch);
}

/** Throws for no login, and for commits on the remote that a push would drop. It only reads. */
async function destinationOf(
  { repository, name, base = '' }: SessionBranch,
  signal?: AbortSignal,
): Promise<Destination> {
  const remote = await remoteFor(repository, name, base, signal);
  const pull = await remote.forge.find(name);
  const lease = await leaseFor(repository, remote.name, name, pull, signal);
  return { ...remote, lease, pull: pull?.state === 'open' ? pull : undefined };
}

/** The user's own commits on the base go out with the branch, which they may not expect. */
async function describeUnpushed({ repository, base, baseCommit }: SessionBranch, to: Destination): Promise<string[]> {
  const theirs = `${to.base.remote}/${to.base.branch}`;
  const known = await repository.resolve(`refs/remotes/${theirs}`);
  const count = known && Number(await repository.git(['rev-list', '--count', `${known}..${baseCommit}`]));
  return count ? [`It also has ${plural(count, 'commit')} of ${base} that ${theirs} lacks.`] : [];
}

export async function describePullRequest(session: Session, branch: SessionBranch): Promise<string> {
  const to = await destinationOf(branch);
  const ids = newestCommits(session, branch.steps).map(({ id }) => id);
  return [
    `Push ${branch.name} to ${to.name}${ids.length ? `, with ${ids.length > 1 ? 'steps' : 'step'} ${listOf(ids, 12)}` : ''}.`,
    ...describeLeft(session, branch.steps),
    ...describePreparing(session, branch),
    ...(await describeUnpushed(branch, to)),
    to.pull
      ? `Then the report in ${to.pull.url} is brought up to date.`
      : `Then a draft ${to.forge.noun} into ${to.base.branch} is opened, with the report as its body.`,
  ].join('\n');
}

/** What the request is to say, with nothing in it that must stay on this machine. */
async function wordsFor(branch: Branch): Promise<{ title: string; reportWithin: (room: number) => string }> {
  const { session } = branch;
  const { state, secrets } = session;
  const { repository, commits } = await readBranch(session);
  const values = [...commitRulesFor(branch).secrets.keys()].filter((value) => value.length >= SHORTEST_SECRET);
  const clean = (text: string): string => publishable(hideKeys(secrets.mask(text), values), repository.top);
  const outline = state.record.launch && reportOutlineOf(state, { facts: await branchReader()(state) });
  const [only, second] = commits;
  const title = only && !second ? only.subject : state.plan && outline ? planTitle(state.plan) : state.title;
  const subjects = commits.map(({ subject }) => `- ${escapeMarkdown(clean(subject))}`).join('\n');
  return {
    title: oneLine(clean(title), TITLE_LENGTH),
    reportWithin: (room) =>
      outline ? reportMarkdown(reportForReviewers(outline, clean), room) : subjects.slice(0, room),
  };
}

async function openOrUpdate(branch: Branch, { forge, pull, base }: Destination): Promise<string> {
  const { title, reportWithin } = await wordsFor(branch);
  // Somebody may have written in it while the checks ran.
  const current = pull && ((await forge.find(branch.name)) ?? pull);
  const body = withReport(current?.body ?? '', forge.mostBodyLength, reportWithin);
  if (current) {
    await forge.setBody(current, body);
    return `Updated ${current.url}`;
  }
  const { url, isDraft } = await forge.open({ branch: branch.name, base: base.branch, title, body });
  return `Opened ${url}${isDraft ? ' as a draft' : '. It is no draft, since the repository allows none'}`;
}

export async function landByPullRequest(planner: Planner, turn: Turn): Promise<Ending> {
  const { session } = planner;
  const seen = await readBranch(session);
  const unfit = whyNoPullRequest(seen);
  if (unfit) return { status: 'stopped', reason: `Nothing was pushed. ${unfit}` };
  const to = await destinationOf(seen, turn.signal);
  return withBranch(planner, async (branch) => {
    const unprepared = await prepareBranch(branch, turn);
    if (unprepared) return unprepared;
    const { repository, name, tip: commit } = branch;
    if (commit !== to.lease) await push(repository, to.name, { branch: name, commit, lease: to.lease }, turn.signal);
    try {
      inform(session, await openOrUpdate(branch, to));
      return { status: 'completed', isHandedOver: true };
    } catch (error) {
      return {
        status: 'failed',
        reason: `${name} is pushed, but its ${to.forge.noun} was not written. ${messageOf(error)}`,
      };
    }
  });
}
