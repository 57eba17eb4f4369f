import { isOption, literal, programOf, type Word } from './word.ts';

interface LeadingOptions {
  /** By name, without dashes. */
  given: Map<string, string>;
  rest: Word[];
  /** Every option was a known one, so `rest` surely begins where the program takes it to. */
  isSure: boolean;
}

/** Takes options off the front, as getopt does. `known` is their names, with `=` after those that take a value. */
function leadingOptions(words: Word[], known: string): LeadingOptions {
  const names = known.split(' ');
  const given = new Map<string, string>();
  let next = 0;
  let isSure = true;
  const take = (): string => {
    const word = words[next++];
    isSure &&= word?.kind === 'literal';
    return word?.text ?? '';
  };
  const note = (name: string, attached: string): boolean => {
    const takesValue = names.includes(`${name}=`);
    isSure &&= takesValue || names.includes(name);
    given.set(name, takesValue ? attached || take() : '');
    return takesValue;
  };

  while (words[next] && isOption(words[next] as Word)) {
    const option = take();
    if (option === '--') break;
    const [, long, value = ''] = /^--([^=]*)=?([^]*)$/.exec(option) ?? [];
    if (long !== undefined) note(long, value);
    else for (let at = 1; at < option.length; at++) if (note(option.charAt(at), option.slice(at + 1))) break;
  }
  return { given, rest: words.slice(next), isSure };
}

/** What a wrapper such as `env`, `sudo` or `sh -c` runs. */
interface Wrapped {
  commands?: Word[][];
  /** Shell text. */
  script?: Word;
  /** It runs the shell text on its input. */
  runsInput?: boolean;
  /** `NAME=value` words that it sets for what it runs. */
  variables?: Word[];
  /** It does nothing that matters but run these, so it needs no rule of its own. */
  isTransparent?: boolean;
  /** Its arguments could not all be read, so it may run something else. */
  isUnsure?: boolean;
}

type Unwrap = (args: Word[]) => Wrapped | undefined;

const FROM_INPUT: Word = { text: '…', kind: 'unknown', start: '', splits: true };
const isAssignment = ({ start }: Word): boolean => /^[^=/]+=/.test(start);

function joined(words: Word[]): Word {
  const text = words.map((word) => word.text).join(' ');
  return words.every(({ kind }) => kind === 'literal') ? literal(text) : { ...FROM_INPUT, text };
}

function replacing(placeholder: string, kind: Word['kind'], words: Word[]): Word[] {
  return words.map((word) =>
    word.text.includes(placeholder) ? { ...word, kind, start: word.start.split(placeholder)[0] ?? '' } : word,
  );
}

/** A program that takes options, then `operands` words, then a command. */
function prefix(options: string, { operands = 0, isTransparent = false, setsVariables = false } = {}): Unwrap {
  return (args) => {
    const { rest, isSure } = leadingOptions(args, options);
    const firstOther = rest.findIndex((word) => !isAssignment(word));
    const variables = setsVariables ? rest.slice(0, firstOther < 0 ? undefined : firstOther) : [];
    const command = rest.slice(operands + variables.length);
    const canShift = rest.slice(0, operands).some(({ kind }) => kind !== 'literal') || variables.some((v) => v.splits);
    // To env, a lone dash is one more option.
    const isUnsure = !isSure || canShift || command[0]?.text === '-';
    return command.length ? { commands: [command], variables, isTransparent, isUnsure } : { isUnsure };
  };
}

const transparent = (options: string, operands = 0): Unwrap => prefix(options, { operands, isTransparent: true });

/** Where a program is given shell text by `-c`, and otherwise works as `plain` does. */
function withCommandOption(plain: Unwrap = () => undefined): Unwrap {
  return (args) => {
    const at = args.findIndex(({ text }) => /^(?:-[a-z]*c|--command)$/.test(text));
    return at < 0 || !args[at + 1] ? plain(args) : { script: args[at + 1] };
  };
}

/** From another folder, the same words are another command, so `env -C` needs a rule of its own. */
const env: Unwrap = (args) => {
  const known = 'i 0 v u= C= ignore-environment null debug unset= chdir=';
  const { given } = leadingOptions(args, known);
  return prefix(known, { isTransparent: !given.has('C') && !given.has('chdir'), setsVariables: true })(args);
};

const shell: Unwrap = (args) => {
  const { given, rest, isSure } = leadingOptions(args, 'c e u x v n f s l i o= O= login noprofile norc posix version');
  const [first] = rest;
  const isUnsure = !isSure || first?.text.startsWith('+');
  const readsProfile = ['l', 'i', 'login', 'O'].some((name) => given.has(name));
  if (given.has('c')) return { script: first, isTransparent: !readsProfile && first !== undefined, isUnsure };
  if (given.has('version') || given.has('n')) return undefined;
  const runsInput = !first || given.has('s') || /^(?:-|\/dev\/.*)$/.test(first.text);
  return { runsInput, isUnsure: isUnsure || first?.kind === 'unknown' };
};

const source: Unwrap = ([file]) => ({ runsInput: file?.text.startsWith('/dev/'), isUnsure: file?.start === '' });

const xargs: Unwrap = (args) => {
  const known = '0 r t x a= d= E= I= L= n= P= s= null no-run-if-empty verbose delimiter= max-args= max-procs=';
  const { given, rest, isSure } = leadingOptions(args, known);
  const placeholder = given.get('I');
  const command = rest.length ? rest : [literal('echo')];
  const filled = placeholder ? replacing(placeholder, 'unknown', command) : command;
  // A later -L or -n cancels -I, and the input is appended after all.
  const isAppended = !placeholder || ['L', 'n', 'max-args'].some((name) => given.has(name));
  return { commands: [isAppended ? [...filled, FROM_INPUT] : filled], isTransparent: true, isUnsure: !isSure };
};

/** `find` and `fd`: a command follows one of `options`, up to `;` or `{} +`. */
function finder(options: RegExp): Unwrap {
  return (args) => {
    const commands: Word[][] = [];
    let open: Word[] | undefined;
    for (const word of args) {
      if (!open && options.test(word.text)) commands.push((open = []));
      else if (word.text === ';' || (word.text === '+' && open?.at(-1)?.text === '{}')) open = undefined;
      else open?.push(word);
    }
    const isUnsure = args.some(({ kind, splits }) => kind === 'unknown' && splits);
    return { commands: commands.map((words) => replacing('{}', 'pattern', words)), isUnsure };
  };
}

const watch: Unwrap = (args) => {
  const { rest, isSure } = leadingOptions(args, 'b c d e g p t x n= interval= color differences no-title');
  return { script: joined(rest), isUnsure: !isSure };
};

export const SHELLS = ['sh', 'bash', 'dash', 'ash', 'ksh', 'zsh', 'fish'];
const AS_ANOTHER_USER = 'A b E H i k n P S s C= D= g= h= p= T= u= group= user= login preserve-env non-interactive';

const WRAPPERS = new Map<string, Unwrap>([
  ...SHELLS.map((name): [string, Unwrap] => [name, shell]),
  ['env', env],
  ['command', (args) => (/^-[vV]$/.test(args[0]?.text ?? '') ? undefined : transparent('p')(args))],
  ['builtin', transparent('')],
  ['exec', transparent('c')],
  ['time', transparent('p v f= portability verbose format=')],
  ['timeout', transparent('v k= s= foreground preserve-status verbose kill-after= signal=', 1)],
  ['nice', transparent('n= adjustment= 0 1 2 3 4 5 6 7 8 9')],
  ['ionice', transparent('t c= n= class= classdata=')],
  ['stdbuf', transparent('i= o= e= input= output= error=')],
  ['nohup', transparent('')],
  ['xargs', xargs],
  ['sudo', prefix(AS_ANOTHER_USER, { setsVariables: true })],
  ['doas', prefix('n s u=')],
  ['pkexec', prefix('user=')],
  ['setsid', prefix('c f w ctty fork wait')],
  ['busybox', prefix('')],
  ['chroot', prefix('userspec= groups=', { operands: 1 })],
  ['taskset', prefix('a c cpu-list', { operands: 1 })],
  ['strace', prefix('c f t T y e= o= s=')],
  ['caffeinate', prefix('d i m s u t=')],
  ['flock', withCommandOption(prefix('n s x u o w= E= nonblock shared exclusive timeout=', { operands: 1 }))],
  ['su', withCommandOption()],
  ['script', withCommandOption()],
  ['watch', watch],
  ...['parallel', 'alias', 'hash'].map((name): [string, Unwrap] => [name, (args) => ({ isUnsure: args.length > 0 })]),
  ['find', finder(/^-(?:exec|ok)(?:dir)?$/)],
  ['fd', finder(/^(?:-[xX]|--exec(?:-batch)?)$/)],
  ['eval', (args) => ({ script: joined(args[0]?.text === '--' ? args.slice(1) : args) })],
  ['trap', (args) => ({ script: leadingOptions(args, 'l p').rest[0] })],
  ['source', source],
  ['.', source],
]);

export function unwrap(words: Word[]): Wrapped {
  return WRAPPERS.get(programOf(words))?.(words.slice(1)) ?? {};
}
