// A project's usual checks, as its manifests or its Makefile tell of them.
import { ProjectFiles } from './checks/project-files.ts';
import { inEnvironment, pythonTests, usesTool } from './checks/python.ts';
import { makeTarget, packageManagerOf, packageScript } from './checks/scripts.ts';

export interface ProjectCheck {
  kind: 'tests' | 'types' | 'lint';
  command: string;
}

type Kind = ProjectCheck['kind'];
/** Gives the command, if the project has such a check. */
type Finder = (files: ProjectFiles) => string | false | undefined;

const KINDS: Kind[] = ['tests', 'types', 'lint'];
const NAMES: Record<Kind, string[]> = {
  tests: ['test', 'test:run', 'test:ci', 'test:unit', 'tests'],
  types: ['typecheck', 'type-check', 'check-types', 'check:types', 'test:types', 'lint:types', 'mypy'],
  lint: ['lint', 'lint:check', 'lint:ci', 'check:lint', 'lint-check'],
};
const EXEC = { npm: 'npx --no-install', pnpm: 'pnpm exec', yarn: 'yarn run', bun: 'bun run' };

/** A configuration with references checks nothing unless it builds. */
function bareTsc(files: ProjectFiles): string | false {
  const config = files.text('tsconfig.json');
  const isUsed = config !== '' && /"typescript"\s*:/.test(files.text('package.json'));
  return (
    isUsed && !/"references"|"composite"|"incremental"/.test(config) && `${EXEC[packageManagerOf(files)]} tsc --noEmit`
  );
}

function mypy(files: ProjectFiles): string {
  const namesFiles = /^\[(?:tool\.)?mypy\]\n(?:(?!\[).*\n)*?(?:files|packages|modules) *=/m;
  return namesFiles.test(files.text('mypy.ini', '.mypy.ini', 'pyproject.toml', 'setup.cfg')) ? 'mypy' : 'mypy .';
}

function cargo(files: ProjectFiles, command: string): string {
  return `cargo ${command}${/^\[workspace\]/m.test(files.text('Cargo.toml')) ? ' --workspace' : ''}`;
}

/** Each toolchain that a project uses adds its checks. Of several finders, the first that finds one counts. */
const TOOLCHAINS: Record<string, Partial<Record<Kind, Finder[]>>> = {
  javascript: {
    tests: [(files) => packageScript(files, NAMES.tests)],
    types: [(files) => packageScript(files, NAMES.types), bareTsc],
    lint: [(files) => packageScript(files, NAMES.lint)],
  },
  python: {
    tests: [pythonTests],
    types: [
      (files) => usesTool(files, 'mypy', 'mypy.ini', '.mypy.ini') && inEnvironment(files, mypy(files)),
      (files) => usesTool(files, 'pyright', 'pyrightconfig.json') && inEnvironment(files, 'pyright'),
    ],
    lint: [
      (files) => usesTool(files, 'ruff', 'ruff.toml', '.ruff.toml') && inEnvironment(files, 'ruff check --no-fix'),
      (files) => usesTool(files, 'flake8', '.flake8') && inEnvironment(files, 'flake8 --extend-exclude .venv,venv'),
    ],
  },
  cargo: {
    tests: [(files) => files.has('Cargo.toml') && cargo(files, 'test')],
    lint: [
      (files) =>
        (files.has('clippy.toml', '.clippy.toml') || /lints\.clippy\]/.test(files.text('Cargo.toml'))) &&
        cargo(files, 'clippy'),
    ],
  },
  go: {
    tests: [(files) => files.has('go.mod') && 'go test ./...'],
    lint: [(files) => files.has('go.mod') && 'go vet ./...'],
  },
  maven: { tests: [(files) => files.has('pom.xml') && `${files.has('mvnw') ? './mvnw' : 'mvn'} -B test`] },
  gradle: {
    tests: [
      (files) => files.has('gradlew') && './gradlew test',
      (files) => files.has('build.gradle', 'build.gradle.kts') && 'gradle test',
    ],
  },
  elixir: { tests: [(files) => files.has('mix.exs') && 'mix test'] },
  ruby: { tests: [(files) => files.has('.rspec') && 'bundle exec rspec'] },
};

/** A Makefile mostly wraps the same commands, so it speaks only where no manifest does. */
function commandsFor(files: ProjectFiles, kind: Kind): string[] {
  const found = Object.values(TOOLCHAINS).flatMap(
    (toolchain) => toolchain[kind]?.map((find) => find(files)).find(Boolean) || [],
  );
  return found.length
    ? found
    : [makeTarget(files, [...NAMES[kind], ...(kind === 'tests' ? ['check'] : [])]) ?? []].flat();
}

/** None of them watches, fixes or rewrites files. Whether each passes, only running it can tell. */
export function projectChecks(root: string): ProjectCheck[] {
  const files = new ProjectFiles(root);
  return KINDS.flatMap((kind) => commandsFor(files, kind).map((command) => ({ kind, command })));
}

/** What a workspace's packages may need before they can be tested. */
export function buildCommand(root: string): string | undefined {
  return packageScript(new ProjectFiles(root), ['build']);
}

/** The command that probably runs a project's tests. */
export function likelyTestCommand(root: string): string | undefined {
  return commandsFor(new ProjectFiles(root), 'tests')[0];
}
