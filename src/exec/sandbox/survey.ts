// What a sandbox learns of the user's folder as it opens. It never looks again, so nothing that a command makes there
// can widen what is shown.
import type { Place } from '../host.ts';
import { librariesAmong, linkedFrom } from './dependencies.ts';
import { repositoriesOf, type Repositories } from './guarded.ts';
import { homeOf } from './layout.ts';
import { recordLinks, sortLinks } from './own-links.ts';

export interface Survey {
  /** Where commands work in the user's own folder. */
  repositories?: Repositories;
  /** What the project's dependencies link to. */
  libraries: string[];
  /** The links of a worker's. */
  refused: string[];
  /** Call it when no command can write any more. */
  end(): void;
}

export function surveyPlace({ cwd, binds: [files] }: Place, env: Record<string, string>): Survey {
  // A checkout that isn't mounted at the user's path has only a worker's files to go by.
  if (files && files.source === files.path) return { libraries: [], refused: [], end() {} };
  const home = homeOf(env);
  const repositories = files ? undefined : repositoriesOf(cwd, env);
  const top = files?.path ?? repositories?.top ?? cwd;
  const { dependencies, all } = linkedFrom(top, home);
  const { users, workers } = sortLinks(top, all);
  const libraries = librariesAmong(
    dependencies.filter((path) => users.includes(path)),
    top,
    env,
    home,
  );
  const survey = { repositories, libraries, refused: dependencies.filter((path) => workers.includes(path)) };
  if (files) return { ...survey, end() {} };
  recordLinks(top, { users, workers, isOpen: true });
  const madeSince = (): string[] => linkedFrom(top, home).all.filter((path) => !users.includes(path));
  return { ...survey, end: () => recordLinks(top, { users, workers: madeSince(), isOpen: false }) };
}
