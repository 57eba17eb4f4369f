// Linters and type checkers. Where a check runs one, loosening its settings is the same as weakening a test.
import picomatch from 'picomatch';

interface Checker {
  programs: string[];
  /** Files that hold nothing but its settings. */
  files: string;
  /** Its part of pyproject.toml, setup.cfg, Cargo.toml or package.json. */
  section?: string;
}

const CHECKERS: Checker[] = [
  { programs: ['tsc', 'vue-tsc', 'tsgo', 'svelte-check'], files: '{ts,js}config*.json' },
  { programs: ['eslint'], files: '{eslint.config.*,.eslintrc*,.eslintignore}', section: 'eslintConfig' },
  { programs: ['oxlint'], files: '.oxlintrc*' },
  { programs: ['biome'], files: 'biome.json*' },
  { programs: ['prettier'], files: '{.prettierrc*,.prettierignore,prettier.config.*}', section: 'prettier' },
  { programs: ['ruff'], files: '{,.}ruff.toml', section: 'ruff' },
  { programs: ['mypy'], files: '{,.}mypy.ini', section: 'mypy' },
  { programs: ['pyright', 'basedpyright'], files: 'pyrightconfig.json', section: '(?:based)?pyright' },
  { programs: ['flake8'], files: '.flake8', section: 'flake8' },
  { programs: ['pylint'], files: '{,.}pylintrc', section: 'pylint' },
  { programs: ['golangci-lint'], files: '.golangci.*' },
  { programs: ['clippy'], files: '{,.}clippy.toml', section: '(?:workspace\\.)?lints' },
  { programs: ['rubocop'], files: '.rubocop*.yml' },
  { programs: ['shellcheck'], files: '.shellcheckrc' },
];

/** What of a project's settings a check is judged by, beyond those of its test runner. */
export interface Judges {
  isSettings(path: string): boolean;
  /** Patterns for the names of sections. */
  sections: string[];
  runsDoctests: boolean;
}

/** `commands` is the text of the check, and of the scripts that it leads to. */
export function judgesIn(commands: string): Judges {
  const words = new Set(commands.split(/[^\w-]+/));
  const used = CHECKERS.filter(({ programs }) => programs.some((program) => words.has(program)));
  return {
    isSettings: used.length
      ? picomatch(
          used.map(({ files }) => `**/${files}`),
          { dot: true },
        )
      : () => false,
    sections: used.flatMap(({ section }) => section ?? []),
    runsDoctests: /doctest/.test(commands),
  };
}
