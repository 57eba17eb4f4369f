import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A file that tells of a way to test, what it has to hold for that, and the command. The first that fits is taken. */
const SIGNS: [file: string, holds: RegExp, command: string][] = [
  ['package.json', /"test"\s*:\s*"(?![^"]*\\"Error: no test specified)/, 'npm test'],
  ['Cargo.toml', /^/, 'cargo test'],
  ['go.mod', /^/, 'go test ./...'],
  ['Makefile', /^test\s*:/m, 'make test'],
  ...['pytest.ini', 'conftest.py', 'pyproject.toml', 'setup.py'].map((file): [string, RegExp, string] => [
    file,
    /^/,
    'pytest',
  ]),
  ['pom.xml', /^/, 'mvn test'],
  ['gradlew', /^/, './gradlew test'],
  ['mix.exs', /^/, 'mix test'],
  ['.rspec', /^/, 'bundle exec rspec'],
];
const LOCK_FILES = { 'pnpm-lock.yaml': 'pnpm test', 'yarn.lock': 'yarn test', 'bun.lock': 'bun run test' };

/** The command that probably runs a project's tests. */
export function likelyTestCommand(root: string): string | undefined {
  const has = (file: string): boolean => existsSync(join(root, file));
  const [, , command] =
    SIGNS.find(([file, holds]) => has(file) && holds.test(readFileSync(join(root, file), 'utf8'))) ?? [];
  return (command === 'npm test' && Object.entries(LOCK_FILES).find(([file]) => has(file))?.[1]) || command;
}
