// What Wilk needs of GitHub or GitLab. "Pull request" stands for GitLab's merge request too.

/** A repository on a forge. */
export interface Address {
  host: string;
  /** Such as `owner/name`. */
  path: string;
}

export interface PullRequest {
  number: number;
  url: string;
  body: string;
  state: 'open' | 'merged' | 'closed';
  isDraft: boolean;
  /** The commit that the forge has as its tip. */
  head?: string;
}

export interface NewPullRequest {
  branch: string;
  base: string;
  title: string;
  body: string;
}

/** A place in the files of a commit. It has no line if it is a whole file, or a line that the commit has removed. */
export interface Place {
  commit: string;
  path: string;
  line?: number;
}

export interface Comment {
  id: string;
  author: string;
  /** How the forge knows the author. Absent for a deleted account. */
  authorId?: string;
  text: string;
}

export interface Thread {
  place?: Place;
  comments: Comment[];
}

export interface FailedRun {
  id: string;
  name: string;
  /** Fetched only for a run that is to be acted on. */
  read(): Promise<{ output: string; places: Place[] }>;
}

export interface Forge {
  /** What it calls a pull request. */
  readonly noun: string;
  readonly mostBodyLength: number;
  /** The branch's open pull request, or else its newest. */
  find(branch: string): Promise<PullRequest | undefined>;
  /** As a draft, unless the repository has none. */
  open(request: NewPullRequest): Promise<PullRequest>;
  setBody(pull: PullRequest, body: string): Promise<void>;
  unresolvedThreads(pull: PullRequest): Promise<Thread[]>;
  /** Those of its tip. */
  failedRuns(pull: PullRequest): Promise<FailedRun[]>;
  mayWrite(authorId: string): Promise<boolean>;
}
