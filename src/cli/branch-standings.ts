import { existsSync } from 'node:fs';
import type { BranchStanding } from '../dashboard/board/inbox.ts';
import { Semaphore } from '../exec/semaphore.ts';
import { branchStates } from '../git/branch-state.ts';
import { refsStamp } from '../git/refs-stamp.ts';
import { Repository } from '../git/repository.ts';
import type { SessionSummary } from '../session/summary.ts';

const PROJECTS_AT_ONCE = 4;

interface Project {
  repository?: Repository;
  stamp?: string;
}

/** How the branches of sessions stand, over all projects. Git is asked again only where something has changed. */
export class BranchStandings {
  /** By session id. */
  readonly known = new Map<string, BranchStanding>();
  private readonly projects = new Map<string, Project>();
  private readonly places = new Semaphore(PROJECTS_AT_ONCE);

  async refresh(sessions: readonly SessionSummary[]): Promise<void> {
    const byFolder = new Map<string, SessionSummary[]>();
    for (const session of sessions)
      if (session.branch && !byFolder.get(session.cwd)?.push(session)) byFolder.set(session.cwd, [session]);
    await Promise.all([...byFolder].map(([cwd, own]) => this.places.run(() => this.read(cwd, own))));
  }

  /** A project that has gone, or can't be read, keeps its rows as the journals have them. */
  private async read(cwd: string, sessions: readonly SessionSummary[]): Promise<void> {
    if (!existsSync(cwd)) return;
    const project = this.projects.get(cwd) ?? {
      repository: await Repository.around(cwd, process.env).catch(() => undefined),
    };
    this.projects.set(cwd, project);
    if (!project.repository) return;
    const queries = sessions.map(({ id, branch = '', base, tip }) => ({ id, name: branch, base, tip }));
    const names = queries.flatMap(({ name, base }) => [name, base]);
    const stamp = JSON.stringify([queries, refsStamp(project.repository.gitFolder, names)]);
    if (stamp === project.stamp) return;
    project.stamp = stamp;
    const states = await branchStates(project.repository, queries).catch(() => []);
    for (const [index, { base, exists, merge, conflicts }] of states.entries())
      this.known.set(queries[index]?.id ?? '', { base, exists, merge, conflicts });
  }
}
