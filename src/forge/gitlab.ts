import * as z from 'zod';
import { ifMissing, type Api } from './api.ts';
import type { Address, FailedRun, Forge, NewPullRequest, PullRequest, Thread } from './forge.ts';

/** The lowest role that may push. */
const DEVELOPER = 30;

const mergeRequest = z.object({
  iid: z.number(),
  web_url: z.string(),
  description: z.string().nullable(),
  state: z.string(),
  draft: z.boolean(),
  sha: z.string().nullable(),
  source_project_id: z.number().nullable(),
});
const withPipeline = z.object({
  head_pipeline: z.object({ id: z.number(), project_id: z.number() }).nullish(),
});

const note = z.object({
  id: z.number(),
  body: z.string(),
  system: z.boolean(),
  resolvable: z.boolean(),
  resolved: z.boolean().nullish(),
  author: z.object({ id: z.number(), username: z.string() }),
  position: z.object({ head_sha: z.string(), new_path: z.string(), new_line: z.number().nullish() }).nullish(),
});
const discussions = z.array(z.object({ notes: z.array(note) }));
const jobs = z.array(z.object({ id: z.number(), name: z.string(), allow_failure: z.boolean() }));

const rootOf = ({ path }: Address): string => `projects/${encodeURIComponent(path)}`;

function pullRequestOf({ iid, web_url, description, state, draft, sha }: z.infer<typeof mergeRequest>): PullRequest {
  return {
    number: iid,
    url: web_url,
    body: description ?? '',
    state: state === 'merged' || state === 'closed' ? state : 'open',
    isDraft: draft,
    head: sha ?? undefined,
  };
}

function threadOf(notes: z.infer<typeof note>[]): Thread {
  const { position } = notes[0] ?? {};
  return {
    place: position
      ? { commit: position.head_sha, path: position.new_path, line: position.new_line ?? undefined }
      : undefined,
    comments: notes
      .filter(({ system }) => !system)
      .map(({ id, body, author }) => ({
        id: `note-${id}`,
        text: body,
        author: author.username,
        authorId: `${author.id}`,
      })),
  };
}

export class GitLab implements Forge {
  readonly noun = 'merge request';
  readonly mostBodyLength = 1_000_000;
  private readonly root: string;

  /** Branches are pushed to `source`, which is `target` or a fork of it. */
  constructor(
    private readonly api: Api,
    private readonly target: Address,
    private readonly source: Address,
  ) {
    this.root = rootOf(target);
  }

  async find(branch: string): Promise<PullRequest | undefined> {
    const [all, source] = await Promise.all([
      this.api.pages(z.array(mergeRequest), `${this.root}/merge_requests?source_branch=${encodeURIComponent(branch)}`),
      this.idOf(this.source),
    ]);
    // Somebody's fork may have a branch of the same name.
    const found = all.filter((request) => request.source_project_id === source).map(pullRequestOf);
    return found.find(({ state }) => state === 'open') ?? found[0];
  }

  async open({ branch, base, title, body }: NewPullRequest): Promise<PullRequest> {
    const request = {
      source_branch: branch,
      target_branch: base,
      target_project_id: await this.idOf(this.target),
      title: `Draft: ${title}`,
      description: body,
    };
    return pullRequestOf(await this.api.json(mergeRequest, `${rootOf(this.source)}/merge_requests`, 'POST', request));
  }

  async setBody({ number }: PullRequest, description: string): Promise<void> {
    await this.api.text(`${this.root}/merge_requests/${number}`, 'PUT', { description });
  }

  async unresolvedThreads({ number }: PullRequest): Promise<Thread[]> {
    return (await this.api.pages(discussions, `${this.root}/merge_requests/${number}/discussions`))
      .filter(({ notes }) => notes.some(({ resolvable, resolved }) => resolvable && !resolved))
      .map(({ notes }) => threadOf(notes));
  }

  async failedRuns({ number }: PullRequest): Promise<FailedRun[]> {
    const { head_pipeline: pipeline } = await this.api.json(withPipeline, `${this.root}/merge_requests/${number}`);
    if (!pipeline) return [];
    const root = `projects/${pipeline.project_id}`;
    return (await this.api.pages(jobs, `${root}/pipelines/${pipeline.id}/jobs?scope=failed`))
      .filter((job) => !job.allow_failure)
      .map(({ id, name }) => ({
        id: `job-${id}`,
        name,
        read: async () => {
          const log = await this.api.text(`${root}/jobs/${id}/trace`).catch(ifMissing(''));
          return { output: log.replace(/section_(?:start|end):\d+:\S+\r/g, ''), places: [] };
        },
      }));
  }

  mayWrite(userId: string): Promise<boolean> {
    return this.api
      .json(z.object({ access_level: z.number() }), `${this.root}/members/all/${userId}`)
      .then((member) => member.access_level >= DEVELOPER, ifMissing(false));
  }

  private async idOf(project: Address): Promise<number> {
    return (await this.api.json(z.object({ id: z.number() }), rootOf(project))).id;
  }
}
