import { forEachChild, parse, type Command, type Redirect, type SyntaxNode } from 'unbash';
import {
  TOO_DEEP,
  blindSpotsInBuiltin,
  blindSpotInSyntax,
  quoted,
  affectsPrograms,
  type BlindSpot,
} from './blind-spots.ts';
import { isSystemProgram, literal, operandsOf, programOf, wordOf, type Word } from './word.ts';
import { SHELLS, unwrap } from './wrappers.ts';

/** In levels of the syntax tree. A substitution takes about five, so a wrapper such as `env` counts as five too. */
export const MAX_DEPTH = 150;
const WRAPPER_DEPTH = 5;
const DOWNLOADERS = ['curl', 'wget', 'fetch', 'http', 'https'];
const SHELLS_LIKE_BASH = ['bash', 'sh', 'dash', 'ash'];
const NOT_A_FILE = /^\/dev\/(?:null|stdout|stderr|fd\/[12])$/;

/** The `cd`s that came before, in order. */
export type CdHistory = { to: Word; after?: CdHistory } | undefined;

/** One program and its arguments, from any depth of the command line. */
export interface SimpleCommand {
  words: Word[];
  /** The `NAME=value` words before it that can change what it does. */
  variables: Word[];
  /** A wrapper that only runs other parts. */
  isTransparent: boolean;
  /** It gets the output of curl or the like, through a pipe or a substitution. */
  takesDownload: boolean;
  cds: CdHistory;
}

interface Redirection {
  file: Word;
  cds: CdHistory;
}

export interface Analysis {
  parts: SimpleCommand[];
  outputs: Redirection[];
  inputs: Redirection[];
  blindSpots: BlindSpot[];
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

class Analyser {
  readonly analysis: Analysis = { parts: [], outputs: [], inputs: [], blindSpots: [] };
  private downloads = 0;
  private cds: CdHistory;

  visit(node: SyntaxNode, outer: Scope): void {
    if (outer.depth > MAX_DEPTH) return this.hidden(TOO_DEEP);
    const { downloads, cds } = this;
    const scope = { ...outer, depth: outer.depth + 1 };
    const withDownloads = (): Scope => (this.downloads > downloads ? { ...scope, takesDownload: true } : scope);
    const blindSpot = blindSpotInSyntax(node, scope.shell);
    if (blindSpot) this.analysis.blindSpots.push(blindSpot);
    forEachChild(node, (child) => this.visit(child, node.type === 'Pipeline' ? withDownloads() : scope));
    if (node.type === 'Command') this.command(node, withDownloads());
    else if (node.type === 'Redirect') this.redirect(node);
    else if (node.type === 'Subshell' || node.type === 'Script') this.cds = cds;
  }

  private hidden(reason: string): void {
    this.analysis.blindSpots.push({ reason, hidesCommands: true });
  }

  private redirect({ operator, target }: Redirect): void {
    if (!target || (target.parts?.length === 1 && target.parts[0]?.type === 'ProcessSubstitution')) return;
    const file = wordOf(target);
    const isDescriptor = operator === '>&' && /^(?:\d+-?|-)$/.test(file.text);
    if (operator === '<' || operator === '<&') this.analysis.inputs.push({ file, cds: this.cds });
    else if (!isDescriptor && !NOT_A_FILE.test(file.text)) this.analysis.outputs.push({ file, cds: this.cds });
  }

  private command(command: Command, scope: Scope): void {
    const words = command.name ? [command.name, ...command.args].map(wordOf) : [];
    const variables = command.prefix
      .filter((item) => item.type === 'Assignment')
      .filter(({ name }) => affectsPrograms(name, words.length > 0));
    this.part(words, variables.map(wordOf), scope, inputOf(command));
  }

  private part(words: Word[], variables: Word[], scope: Scope, input?: Word): void {
    const [name] = words;
    if (!name && !variables.length) return;
    if (scope.depth > MAX_DEPTH) return this.hidden(TOO_DEEP);
    if (name && name.kind !== 'literal') this.hidden(`the program ${quoted(name.text)} is known only once it runs`);
    this.analysis.blindSpots.push(...blindSpotsInBuiltin(words));

    const program = programOf(words);
    const wrapped = unwrap(words);
    const set = (wrapped.variables ?? []).filter(({ text }) => affectsPrograms(text.replace(/=[^]*/, ''), true));
    const script = wrapped.runsInput ? input : wrapped.script;
    const isTransparent = Boolean(wrapped.isTransparent) && isSystemProgram(words) && !(script && variables.length);
    this.analysis.parts.push({ words, variables, isTransparent, takesDownload: scope.takesDownload, cds: this.cds });
    if (DOWNLOADERS.includes(program)) this.downloads++;
    if (program === 'cd' || program === 'pushd')
      this.cds = { to: operandsOf(words.slice(1))[0] ?? literal('~'), after: this.cds };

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
export function analyseCommand(text: string): Analysis {
  const analyser = new Analyser();
  analyser.visit(parse(text), { shell: 'bash', depth: 0, takesDownload: false });
  return analyser.analysis;
}
