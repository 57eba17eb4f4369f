import type { SyntaxNode, Word as WordSyntax } from 'unbash';
import { oneLine } from '../text/sanitise.ts';
import { programOf, type Word } from './word.ts';

/** Variables that change what a program prints or checks, and never which code it runs. */
const HARMLESS =
  /^(?:CI|DEBUG|TZ|LANG|LC_[A-Z]+|NO_COLOR|FORCE_COLOR|NODE_ENV|RUST_BACKTRACE|RUST_LOG|PYTHONUNBUFFERED)$/;
/** By custom a name in lower case is the script's own, but for these. */
const READ_BY_PROGRAMS = /[A-Z]|_proxy$|^npm_|^path$/;

/** Whether setting it can turn an allowed command into something else, as `PATH` and `LD_PRELOAD` can. */
export function affectsPrograms(name: string, isExported: boolean): boolean {
  return !HARMLESS.test(name) && (isExported || READ_BY_PROGRAMS.test(name));
}

/** Why a command can't be fully understood. No allow rule covers such a command. */
export interface BlindSpot {
  reason: string;
  /** A command that could not be seen may run, so a deny rule may have been missed. */
  hidesCommands?: boolean;
}

const NUMBER = /^\s*-?(?:\d+|0x[\da-f]+)?\s*$/i;
const NUMERIC_TESTS = ['-eq', '-ne', '-lt', '-le', '-gt', '-ge', '-v'];
const BASH_ONLY = ['AnsiCQuoted', 'LocaleString', 'TestCommand', 'ArithmeticCommand'];

export const TOO_DEEP = 'it is nested too deeply to read';

export const quoted = (text: string): string => `"${oneLine(text, 60)}"`;

// In arithmetic and in subscripts, bash takes a variable's value for an expression, and runs any `a[$(…)]` in it.
function evaluates(text: string): BlindSpot {
  return { reason: `bash evaluates what ${quoted(text)} holds, and that can run a command` };
}

function evaluatesAny(...words: (WordSyntax | undefined)[]): BlindSpot | undefined {
  const word = words.find((candidate) => candidate && !NUMBER.test(candidate.value) && !/^[@*]$/.test(candidate.text));
  return word && evaluates(word.text);
}

function sets(name: string | undefined): BlindSpot | undefined {
  if (name === undefined || !affectsPrograms(name, false)) return undefined;
  return { reason: `it sets ${name}, which can change what other commands do` };
}

/** Finds syntax whose effect can't be told without running it. */
export function blindSpotInSyntax(node: SyntaxNode, shell: string): BlindSpot | undefined {
  const isBashOnly = BASH_ONLY.includes(node.type) || (node.type === 'Redirect' && node.operator.startsWith('&'));
  if (isBashOnly && shell !== 'bash')
    return { reason: `${shell} may read it otherwise than bash`, hidesCommands: true };
  switch (node.type) {
    case 'Script': {
      const [error] = node.errors ?? [];
      return error && { reason: `it does not parse (${error.message})`, hidesCommands: true };
    }
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      return node.script ? undefined : { reason: TOO_DEEP, hidesCommands: true };
    case 'Word':
      return /\w\[(?:\$\(|`)/.test(node.value) ? { ...evaluates(node.text), hidesCommands: true } : undefined;
    case 'ArithmeticWord':
      return NUMBER.test(node.value) ? undefined : evaluates(node.value);
    case 'ArithmeticCommandExpansion':
      return evaluates(node.text);
    case 'Slice':
      return evaluatesAny(node.offset, node.length);
    case 'TestBinary':
      return NUMERIC_TESTS.includes(node.operator) ? evaluatesAny(node.left, node.right) : undefined;
    case 'TestUnary':
      return NUMERIC_TESTS.includes(node.operator) ? evaluatesAny(node.operand) : undefined;
    case 'Assignment':
      return evaluatesAny(node.index);
    case 'ArrayValue':
      return evaluatesAny(...node.elements.filter(({ text }) => text.startsWith('[')));
    case 'ParameterExpansion': {
      const { prefix, operation, parameter, index, text } = node;
      // Within double quotes, bash decodes such a quote and then expands the result, which the parser does not.
      if (text.includes("$'")) return { ...evaluates(text), hidesCommands: true };
      if (prefix === '!' || operation?.type === 'Transform' || operation?.type === 'Unknown') return evaluates(text);
      return evaluatesAny(index) ?? sets(operation?.operator.endsWith('=') ? parameter : undefined);
    }
    case 'For':
    case 'Select':
    case 'Coproc':
      return sets(node.name?.value);
    case 'FileDescriptorVariable':
      return sets(node.name);
    case 'Function':
      return { reason: `it defines ${quoted(node.name.value)}, which can stand in for a program` };
    case 'Redirect':
      return /^\/dev\/(?:tcp|udp)\//.test(node.target?.value ?? '') ? { reason: 'it opens a connection' } : undefined;
    default:
      return undefined;
  }
}

/** With `-v`, these builtins take a variable's name, subscript and all. */
export function blindSpotsInBuiltin(words: Word[]): BlindSpot[] {
  const [, first] = words;
  const program = programOf(words);
  const takesName =
    program === 'printf'
      ? first && (first.start.startsWith('-v') || (first.kind === 'unknown' && !first.start))
      : ['test', '['].includes(program) && words.some(({ text }) => text === '-v');
  return takesName ? [{ reason: `${program} may be given the name of a variable, and that can run a command` }] : [];
}
