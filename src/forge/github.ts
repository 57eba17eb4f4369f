import * as z from 'zod';
import { ApiError, ifMissing, type Api } from './api.ts';
import type { Address, FailedRun, Forge, NewPullRequest, PullRequest, Thread } from './forge.ts';

const pullRequest = z
  .object({
    number: z.number(),
    html_url: z.string(),
    body: z.string().nullish(),
    state: z.string(),
    draft: z.boolean().optional(),
    merged_at: z.string().nullish(),
    head: z.object({ sha: z.string() }).optional(),
  })
  .transform(({ number, html_url, body, state, draft, merged_at, head }): PullRequest => ({
    number,
    url: html_url,
    body: body ?? '',
    state: merged_at ? 'merged' : state === 'closed' ? 'closed' : 'open',
    isDraft: draft === true,
    head: head?.sha,
  }));

/** Only GraphQL tells whether a thread is resolved. */
const THREADS = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { isResolved path originalLine diffSide
      comments(last: 100) { nodes { id body state author { __typename login } originalCommit { oid } } } }
  } } }
}`;

const threadComment = z.object({
  id: z.string(),
  body: z.string(),
  state: z.string(),
  author: z.object({ __typename: z.string(), login: z.string() }).nullable(),
  originalCommit: z.object({ oid: z.string() }).nullable(),
});
const reviewThread = z.object({
  isResolved: z.boolean(),
  path: z.string(),
  originalLine: z.number().nullable(),
  diffSide: z.string(),
  comments: z.object({ nodes: z.array(threadComment) }),
});
const reviewThreads = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  nodes: z.array(reviewThread),
});
const threadsPage = z
  .object({ data: z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads }) }) }) })
  .transform(({ data }) => data.repository.pullRequest.reviewThreads);

const reviews = z.array(
  z.object({ id: z.number(), state: z.string(), body: z.string(), user: z.object({ login: z.string() }).nullable() }),
);

const checkRun = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: z.string().nullable(),
  app: z.object({ slug: z.string().optional() }).nullable(),
  output: z.object({ title: z.string().nullable(), summary: z.string().nullable() }),
});
const checkRuns = z.object({ check_runs: z.array(checkRun) }).transform((page) => page.check_runs);
const annotations = z.array(
  z.object({ path: z.string(), start_line: z.number(), annotation_level: z.string(), message: z.string() }),
);
const status = z.object({ id: z.number(), context: z.string(), state: z.string(), description: z.string().nullable() });
const statuses = z.object({ statuses: z.array(status) }).transform((page) => page.statuses);

const FAILURES = ['failure', 'timed_out', 'error'];

function threadOf({ path, originalLine, diffSide, comments }: z.infer<typeof reviewThread>): Thread {
  const commit = comments.nodes[0]?.originalCommit?.oid;
  return {
    place: commit ? { commit, path, line: (diffSide === 'RIGHT' && originalLine) || undefined } : undefined,
    comments: comments.nodes
      // The user's own review that they have not sent yet.
      .filter(({ state }) => state !== 'PENDING')
      .map(({ id, body, author }) => ({
        id,
        text: body,
        author: author?.login ?? 'ghost',
        // An app's login here lacks its "[bot]", so it could be a person's too.
        authorId: author?.__typename === 'User' ? author.login : undefined,
      })),
  };
}

/** What a job printed up to its last error. After that it only cleans up. */
function failingPartOf(log: string): string {
  const text = log.replace(/^\ufeff?\d{4}-\S+Z /gm, '');
  return /^[^]*##\[error\].*/.exec(text)?.[0] ?? text;
}

export class GitHub implements Forge {
  readonly noun = 'pull request';
  readonly mostBodyLength = 65_536;
  private readonly root: string;

  /** Branches are pushed to `source`, which is `target` or a fork of it. */
  constructor(
    private readonly api: Api,
    private readonly target: Address,
    private readonly source: Address,
  ) {
    this.root = `repos/${target.path}`;
  }

  async find(branch: string): Promise<PullRequest | undefined> {
    const query = `state=all&head=${encodeURIComponent(this.headOf(branch))}`;
    const found = await this.api.pages(z.array(pullRequest), `${this.root}/pulls?${query}`);
    return found.find(({ state }) => state === 'open') ?? found[0];
  }

  async open({ branch, ...request }: NewPullRequest): Promise<PullRequest> {
    const post = (draft: boolean): Promise<PullRequest> =>
      this.api.json(pullRequest, `${this.root}/pulls`, 'POST', { ...request, head: this.headOf(branch), draft });
    return post(true).catch((error: unknown) => {
      if (error instanceof ApiError && error.status === 422 && /\bdraft/i.test(error.message)) return post(false);
      throw error;
    });
  }

  async setBody({ number }: PullRequest, body: string): Promise<void> {
    await this.api.text(`${this.root}/pulls/${number}`, 'PATCH', { body });
  }

  async unresolvedThreads({ number }: PullRequest): Promise<Thread[]> {
    const [owner, name] = this.target.path.split('/');
    const threads: Thread[] = [];
    let after: string | null = null;
    do {
      const request: object = { query: THREADS, variables: { owner, name, number, after } };
      const { nodes, pageInfo } = await this.api.json(threadsPage, 'graphql', 'POST', request);
      threads.push(...nodes.filter(({ isResolved }) => !isResolved).map(threadOf));
      after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
    } while (after);
    return [...threads, ...(await this.changesRequested(number))];
  }

  async failedRuns({ head: commit }: PullRequest): Promise<FailedRun[]> {
    if (!commit) return [];
    const [runs, others] = await Promise.all([
      this.api.pages(checkRuns, `${this.root}/commits/${commit}/check-runs`),
      this.api.pages(statuses, `${this.root}/commits/${commit}/status`),
    ]);
    return [
      ...runs
        .filter(({ conclusion }) => FAILURES.includes(conclusion ?? ''))
        .map((run) => ({ id: `run-${run.id}`, name: run.name, read: () => this.readRun(run, commit) })),
      ...others
        .filter(({ state }) => FAILURES.includes(state))
        .map(({ id, context, description }) => ({
          id: `status-${id}`,
          name: context,
          read: async () => ({ output: description ?? '', places: [] }),
        })),
    ];
  }

  /** A comment's `authorAssociation` won't do: a member or a collaborator may be allowed only to read. */
  mayWrite(login: string): Promise<boolean> {
    const path = `${this.root}/collaborators/${encodeURIComponent(login)}/permission`;
    return this.api
      .json(z.object({ permission: z.string() }), path)
      .then(({ permission }) => permission === 'admin' || permission === 'write', ifMissing(false));
  }

  private headOf(branch: string): string {
    return `${this.source.path.split('/')[0]}:${branch}`;
  }

  /** A review that asks for changes is unresolved until its author approves, or it is dismissed. */
  private async changesRequested(number: number): Promise<Thread[]> {
    const all = await this.api.pages(reviews, `${this.root}/pulls/${number}/reviews`);
    const verdicts = all.filter(({ state }) => state !== 'COMMENTED' && state !== 'PENDING');
    return [...new Map(verdicts.map((review) => [review.user?.login, review]))]
      .filter(([, { state, body }]) => state === 'CHANGES_REQUESTED' && body.trim())
      .map(([login, { id, body }]) => ({
        comments: [{ id: `review-${id}`, author: login ?? 'ghost', authorId: login, text: body }],
      }));
  }

  private async readRun({ id, app, output }: z.infer<typeof checkRun>, commit: string): ReturnType<FailedRun['read']> {
    const [notes, log] = await Promise.all([
      this.api.json(annotations, `${this.root}/check-runs/${id}/annotations`),
      app?.slug === 'github-actions' ? this.api.text(`${this.root}/actions/jobs/${id}/logs`).catch(ifMissing('')) : '',
    ]);
    const failures = notes.filter((note) => note.annotation_level === 'failure');
    const lines = failures.map(({ path, start_line, message }) => `${path}:${start_line}: ${message}`);
    return {
      output: [failingPartOf(log), output.title, output.summary, ...lines].filter(Boolean).join('\n'),
      places: failures.map(({ path, start_line }) => ({ commit, path, line: start_line })),
    };
  }
}
