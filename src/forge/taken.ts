import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { projectStateFile } from '../config/project-state.ts';
import { replaceFile } from '../files/replace.ts';
import type { Repository } from '../git/repository.ts';
import { parseJson } from '../text/json.ts';
import type { PullRequest } from './forge.ts';

const stored = z.object({ url: z.string(), keys: z.array(z.string()) });

/**
 * The feedback that has been dealt with. Resolving a thread is for its reviewer, so Wilk remembers this itself. It
 * outlasts a session, and the branch's next pull request takes its place.
 */
export class TakenFeedback {
  readonly keys: Set<string>;
  private readonly file: string;

  constructor(
    repository: Repository,
    branch: string,
    private readonly pull: PullRequest,
  ) {
    this.file = projectStateFile('feedback', `${repository.gitFolder}/${branch}`, 'json');
    const { data } = stored.safeParse(existsSync(this.file) && parseJson(readFileSync(this.file, 'utf8')));
    this.keys = new Set(data?.url === pull.url ? data.keys : []);
  }

  add(keys: readonly string[]): void {
    for (const key of keys) this.keys.add(key);
    mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    replaceFile(this.file, JSON.stringify({ url: this.pull.url, keys: [...this.keys] }));
  }
}
