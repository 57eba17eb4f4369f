import { forEachChild, parse, type Command, type Redirect, type SyntaxNode } from 'unbash';
import { TOO_DEEP, doubtAboutBuiltin, doubtAboutSyntax, quoted, type Doubt } from './doubts.ts';
import { canRedirectPrograms } from './variables.ts';
import { isSystemProgram, literal, operandsOf, programOf, wordOf, type Word } from './word.ts';
import { SHELLS, unwrap } from './wrappers.ts';

/** In nodes of the syntax tree, of which a substitution takes about five. A wrapper counts for as many. */
export const DEEPEST_NESTING = 150;
const WRAPPER_DEPTH = 5;
const DOWNLOADERS = ['curl', 'wget', 'fetch', 'http', 'https'];
const SHELLS_LIKE_BASH = ['bash', 'sh', 'dash', 'ash'];
const NOT_A_FILE = /^\/dev\/(?:null|stdout|stderr|fd\/[12])$/;

/** The `cd`s that came before, in order. */
export type Moves = { to: Word; after?: Moves } | undefined;

/** A simple command, wherever in the text it stood. */
export interface Part {
  words: Word[];
  /** Those set for it that can change what it does. */
  variables: Word[];
  /** A wrapper that only runs other parts. */
  isTransparent: boolean;
  /** What a download printed reaches it, by a pipe or a substitution. */
  takesDownload: boolean;
  moves: Moves;
}

interface Redirection {
  file: Word;
  moves: Moves;
}

export interface Reading {
  parts: Part[];
  outputs: Redirection[];
  inputs: Redirection[];
  doubts: Doubt[];
}

interface Scope {
  shell: string;
  depth: number;
  takesDownload: boolean;
}

/** The shell text that a command is given as its input, if that is written out. */
function inputOf({ redirects }: Command): Word | undefined {
  const input = redirects.findLast(({ operator }) => operator.startsWith('<'));
  if (input?.descriptor) return undefined;
  if (input?.type === 'HereString') return input.target && wordOf(input.target);
  if (input?.type !== 'HereDoc') return undefined;
  return input.delimiter?.quoted || !/[$`\\]/.test(input.body.text) ? literal(input.body.text) : undefined;
}

class Reader {
  readonly reading: Reading = { parts: [], outputs: [], inputs: [], doubts: [] };
  private downloads = 0;
  private moves: Moves;

  visit(node: SyntaxNode, outer: Scope): void {
    if (outer.depth > DEEPEST_NESTING) return this.hidden(TOO_DEEP);
    const { downloads, moves } = this;
    const scope = { ...outer, depth: outer.depth + 1 };
    const fed = (): Scope => (this.downloads > downloads ? { ...scope, takesDownload: true } : scope);
    this.doubt(doubtAboutSyntax(node, scope.shell));
    forEachChild(node, (child) => this.visit(child, node.type === 'Pipeline' ? fed() : scope));
    if (node.type === 'Command') this.command(node, fed());
    else if (node.type === 'Redirect') this.redirect(node);
    else if (node.type === 'Subshell' || node.type === 'Script') this.moves = moves;
  }

  private doubt(doubt: Doubt | undefined): void {
    if (doubt) this.reading.doubts.push(doubt);
  }

  private hidden(reason: string): void {
    this.doubt({ reason, hidesCommands: true });
  }

  private redirect({ operator, target }: Redirect): void {
    if (!target || (target.parts?.length === 1 && target.parts[0]?.type === 'ProcessSubstitution')) return;
    const file = wordOf(target);
    const isDescriptor = operator === '>&' && /^(?:\d+-?|-)$/.test(file.text);
    if (operator === '<' || operator === '<&') this.reading.inputs.push({ file, moves: this.moves });
    else if (!isDescriptor && !NOT_A_FILE.test(file.text)) this.reading.outputs.push({ file, moves: this.moves });
  }

  private command(command: Command, scope: Scope): void {
    const words = command.name ? [command.name, ...command.args].map(wordOf) : [];
    const variables = command.prefix
      .filter((item) => item.type === 'Assignment')
      .filter(({ name }) => canRedirectPrograms(name, words.length > 0));
    this.part(words, variables.map(wordOf), scope, inputOf(command));
  }

  private part(words: Word[], variables: Word[], scope: Scope, input?: Word): void {
    const [name] = words;
    if (!name && !variables.length) return;
    if (scope.depth > DEEPEST_NESTING) return this.hidden(TOO_DEEP);
    if (name && name.kind !== 'literal') this.hidden(`the program ${quoted(name.text)} is known only once it runs`);
    this.doubt(doubtAboutBuiltin(words));

    const program = programOf(words);
    const wrapped = unwrap(words);
    const set = (wrapped.variables ?? []).filter(({ text }) => canRedirectPrograms(text.replace(/=[^]*/, ''), true));
    const script = wrapped.runsInput ? input : wrapped.script;
    const isTransparent = Boolean(wrapped.isTransparent) && isSystemProgram(words) && !(script && variables.length);
    this.reading.parts.push({ words, variables, isTransparent, takesDownload: scope.takesDownload, moves: this.moves });
    if (DOWNLOADERS.includes(program)) this.downloads++;
    if (program === 'cd' || program === 'pushd')
      this.moves = { to: operandsOf(words.slice(1))[0] ?? literal('~'), after: this.moves };

    const inner = { ...scope, depth: scope.depth + WRAPPER_DEPTH };
    if (wrapped.isUnsure) this.hidden(`what ${program} will run can't be told from its arguments`);
    for (const command of wrapped.commands ?? []) this.part(command, [...variables, ...set], inner, input);
    if (script?.kind === 'literal') this.script(script.text, program, inner);
    else if (script || wrapped.runsInput) this.hidden(`the text that ${program} will run is known only once it runs`);
  }

  private script(text: string, program: string, scope: Scope): void {
    const shell = SHELLS.includes(program) ? program : scope.shell;
    if (!SHELLS_LIKE_BASH.includes(shell)) this.hidden(`${shell} may read it otherwise than bash`);
    this.visit(parse(text), { ...scope, shell });
  }
}

/** Finds all that a command would run and write, through pipes, lists, substitutions, heredocs and wrappers. */
export function readCommand(text: string): Reading {
  const reader = new Reader();
  reader.visit(parse(text), { shell: 'bash', depth: 0, takesDownload: false });
  return reader.reading;
}
