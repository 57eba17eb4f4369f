// What is known to destroy nothing. Anything that is not listed here, such as a new, abbreviated or misspelt option,
// counts as harmful, so a gap in these tables costs a question and never a file.
import { isReadOnlyForm, readOnlyLength } from './read-only.ts';
import { isOption, programOf, type Word } from './word.ts';

interface Form {
  /** A regular expression for its leading words. */
  start: string;
  /** Their names, with `=` after those that take a value, and `-` before a long one with one dash. `*` is any. */
  options: string;
  /** What each operand must match. Without this, it takes none. */
  operands?: RegExp;
}

const ANY = /^/;
/** Not a refspec with `:` or `+`, which overwrites or deletes. */
const PLAIN_NAME = /^\w[\w./-]*$/;
const RUNNER = String.raw`(?:(?:npx|bunx|yarn|pnpm(?: exec)?|npm exec|(?:uv|poetry) run|bundle exec) )?(?:python[\d.]* -m )?`;
const PACKAGER = '(?:npm|pnpm|yarn|bun)';
const REF_FILTERS = 'l list contains no-contains merged no-merged points-at= sort= format= color no-color column';
/** They choose what is checked, or how it is reported. Not `--fix`, `-u`, or any that names a place to write. */
const CHECK_OPTIONS = `q s v x k= m= n= t= g= p= quiet silent verbose bail run watch watchAll coverage cov ci color
  no-color lf ff tb= maxfail= durations= no-header collect-only grep= filter= testNamePattern= testPathPattern= runInBand
  reporter= project= timeout= strict pretty noEmit max-warnings= ext= select= no-fix workspace=`;

/** They change nothing. */
const LISTINGS: Form[] = [
  { start: 'git branch', options: `a r v all remotes verbose show-current ${REF_FILTERS}` },
  { start: 'git tag', options: `n ${REF_FILTERS}` },
  { start: 'git (?:branch|tag) (?:-l|--list|--contains|--merged|--no-merged)', options: REF_FILTERS, operands: ANY },
  { start: 'git (?:remote|reflog|notes|submodule)', options: 'v n= verbose all oneline date=' },
  {
    start:
      'git (?:remote (?:show|get-url)|(?:stash|notes) (?:list|show)|(?:worktree list|reflog show|submodule status))',
    options: 'v p n= verbose patch stat name-only oneline date= porcelain recursive all',
    operands: ANY,
  },
  {
    start: 'git config (?:--(?:global|local) )?(?:-l|--list|--get|--get-all|--get-regexp)',
    options: 'global local show-origin show-scope',
    operands: ANY,
  },
  { start: 'git clean (?:-[dxX]*n[dxX]*|--dry-run)', options: 'd x X', operands: ANY },
  ...[
    '(?:docker|podman) (?:ps|images|logs|inspect|(?:container|image|volume|network) (?:ls|inspect)|compose (?:ps|logs))',
    'kubectl (?:get|describe|logs|top|explain)',
    'gh (?:pr|issue|run|release|repo|workflow) (?:list|view|status|diff|checks)',
    'systemctl (?:--user )?(?:status|show|cat|is-active|is-enabled|list-units|list-timers)',
    '(?:uv )?pip3? (?:list|show|freeze)',
    `${PACKAGER} (?:ls|list|view|info|outdated|why)`,
    'cargo (?:tree|metadata)',
    'terraform (?:validate|show|state (?:list|show))',
  ].map((start) => ({ start, options: '*', operands: ANY })),
];

/** They add to the project, build it or check it. */
const ROUTINE: Form[] = [
  { start: 'git add', options: 'A u v N all update verbose', operands: ANY },
  { start: 'git commit', options: 'a q s v m= F= all quiet signoff message= file= allow-empty', operands: ANY },
  { start: 'git (?:switch|checkout -b)', options: 'c q t create quiet track', operands: PLAIN_NAME },
  { start: 'git (?:fetch|pull)', options: 'q v quiet verbose all tags ff-only', operands: PLAIN_NAME },
  { start: 'git push', options: 'q u v quiet verbose set-upstream', operands: PLAIN_NAME },
  { start: 'git merge', options: 'm= ff-only no-ff no-edit', operands: PLAIN_NAME },
  {
    start: `${RUNNER}(?:pytest|vitest|jest|mocha|rspec|phpunit|tsc|eslint|oxlint|mypy|shellcheck|ruff check)`,
    options: CHECK_OPTIONS,
    operands: ANY,
  },
  { start: `${PACKAGER} (?:run )?(?:test(?::[\\w-]+)?|lint|check|typecheck)`, options: CHECK_OPTIONS, operands: ANY },
  // To any other script, an operand may be a subcommand, as in `npm run db drop`.
  { start: String.raw`${PACKAGER} run \w\S*`, options: 'silent verbose watch' },
  { start: `${PACKAGER} (?:install|i|add)`, options: 'D E save-dev save-exact no-audit no-fund silent', operands: ANY },
  {
    start: 'cargo (?:build|check|test|clippy|bench|doc)',
    options: `q v p= j= D= W= quiet verbose release workspace all all-targets all-features lib tests locked offline
      package= features= bin= test= no-deps no-fail-fast nocapture exact ignored`,
    operands: ANY,
  },
  {
    start: 'go (?:build|test|vet)',
    options: 'v -race -short -cover -failfast -run= -count= -tags= -timeout=',
    operands: ANY,
  },
  // A further operand is a further target, as in `make build clean`.
  { start: String.raw`(?:make|just|mvn|gradlew?) \w[\w:.-]*`, options: 'j= k q s quiet silent' },
  { start: 'dotnet (?:build|test)', options: 'c= v= configuration= filter= no-build no-restore', operands: ANY },
];

/** Whether `option` is listed, and if so whether the next word is its value. Short ones may be bundled. */
function readOption(option: string, names: string[]): 'unlisted' | 'complete' | 'needs value' {
  const [, spelt = '', value] = /^([^=]*)(=)?/.exec(option) ?? [];
  const name = spelt.replace(/^--(?=..)|^-(?=.$)/, '');
  if (names.includes('*') || names.includes(name) || option === '--') return 'complete';
  if (names.includes(`${name}=`)) return value ? 'complete' : 'needs value';
  if (option.startsWith('--')) return 'unlisted';
  const at = option.split('').findIndex((letter, index) => index > 0 && !names.includes(letter));
  if (at < 0) return 'complete';
  if (!names.includes(`${option[at]}=`)) return 'unlisted';
  // Only a number may be attached: where a tool's `-t` takes no value, `-tu` would hide a `-u`.
  return at === option.length - 1 ? 'needs value' : /^\d+$/.test(option.slice(at + 1)) ? 'complete' : 'unlisted';
}

function takes({ options, operands }: Form, args: Word[]): boolean {
  const names = options.split(/\s+/);
  let needsValue = false;
  return args.every((word) => {
    const isValue = needsValue;
    needsValue = false;
    if (word.kind === 'unknown') return isValue && !word.splits && !isOption(word);
    if (!isOption(word)) return (isValue && word.kind === 'literal') || operands?.test(word.text);
    const read = readOption(word.text, names);
    needsValue = read === 'needs value';
    return read !== 'unlisted';
  });
}

/** The harmless forms that the whole of a command fits. `length` is the number of words that name the form. */
export function harmlessFormsOf(words: Word[]): { length: number; onlyLists: boolean }[] {
  if (isReadOnlyForm(words)) {
    // After `cd`, the same words are another command, so its folder stays in the rule.
    return /^(?:cd|pushd)$/.test(programOf(words)) ? [] : [{ length: readOnlyLength(words), onlyLists: false }];
  }
  const args = words.slice(1).map(({ kind, text }) => (kind === 'literal' && /^\S+$/.test(text) ? text : '?'));
  const line = `${[programOf(words).replace(/\s/g, '?'), ...args].join(' ')} `;
  return [...LISTINGS, ...ROUTINE].flatMap((form) => {
    const length = new RegExp(`^(?:${form.start})(?= )`).exec(line)?.[0].split(' ').length;
    return length && takes(form, words.slice(length)) ? [{ length, onlyLists: LISTINGS.includes(form) }] : [];
  });
}
