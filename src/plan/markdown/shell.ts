// What the shell would make of a command, as far as that decides where it ends and whether it can prove anything.
import { parse } from 'unbash';

const NEXT_LINE = 'wilk_next_line';
const LEADING_OPERATOR = /\n[ \t]*(?=&&|\|)/;
const PROMPT = /^\s*(?:\$(?: +|$))+/;
/** Fixing a fence parses it again for each line, so a longer one is taken as it stands. */
const LONGEST_FENCE_FIXED = 1000;

const PLAIN_WORDS = /^[\w./][\w ./:=-]*$/;
const KEYWORD = /\b(?:if|then|elif|else|fi|for|while|until|select|in|do|done|case|esac|function|time|coproc)\b/;

/** As most checks are. It is whole, and needs no parsing. */
function isPlain(command: string): boolean {
  return PLAIN_WORDS.test(command) && !KEYWORD.test(command);
}

/** Whether the shell would take a further line as part of the same command. */
export function isUnfinished(command: string): boolean {
  if (isPlain(command)) return false;
  const { commands, errors } = parse(`${command}\n${NEXT_LINE}`);
  if (errors?.some(({ message }) => message.startsWith('unexpected'))) return false;
  const isOnlyContinued = command.endsWith('\\') && commands.length === parse(command).commands.length;
  return isOnlyContinued || commands.at(-1)?.pos !== command.length + 1;
}

export function syntaxErrorIn(command: string): string | undefined {
  return isPlain(command) ? undefined : parse(command).errors?.[0]?.message;
}

/** Blank, or only comments. The shell exits 0 for that. */
export function runsNothing(command: string): boolean {
  return !/(?:^|\n)[^\S\n]*[^\s#]/.test(command);
}

export function endsInBackground(command: string): boolean {
  return command.includes('&') && parse(command).commands.at(-1)?.background === true;
}

export function withoutLastComment(command: string): string {
  const end = parse(command).commands.at(-1)?.end ?? command.length;
  return /^\s+#.*$/.test(command.slice(end)) ? command.slice(0, end) : command;
}

/** Whether putting it in braces beside another command would change what either does. */
function needsOwnShell(command: string): boolean {
  const mayEndTheShell = /(?:^|[;&|{\n]|then|else)[ \t]*(?:exit|exec|set +-\w*e|set +-o +errexit)/.test(command);
  return mayEndTheShell || syntaxErrorIn(command) !== undefined || isUnfinished(command);
}

function grouped(command: string, needsBraces: RegExp): string {
  if (needsOwnShell(command)) return `bash -c '${command.replaceAll("'", "'\\''")}'`;
  return needsBraces.test(command) ? `{ ${command}\n}` : command;
}

/** One command that succeeds only if all of these do. */
export function joinCommands(commands: readonly string[]): string | null {
  const given = commands.filter((command) => !runsNothing(command));
  if (given.length < 2) return given[0] ?? null;
  return given.map((command) => grouped(command, /[;#\n]|\|\||&$/)).join(' && ');
}

/** The command that succeeds only if this one fails. */
export function negate(command: string): string {
  return `! ${grouped(command, /[;#\n]|\|\||&&|^!/)}`;
}

/** A script in which any command that fails is the end. */
export function stopAtFirstFailure(script: string): string {
  return parse(script).commands.length > 1 && !/^set -\w*e/m.test(script) ? `set -e\n${script}` : script;
}

export function withoutPrompt(command: string): string {
  return command.replace(PROMPT, '');
}

/** In a copy of a terminal session the commands follow `$ `, and the other lines are their output. */
function commandsOfTranscript(lines: readonly string[]): string[] {
  const commands: string[] = [];
  for (const line of lines) {
    const last = commands.at(-1);
    if (PROMPT.test(line)) commands.push(withoutPrompt(line));
    else if (last && isUnfinished(last)) commands.splice(-1, 1, `${last}\n${line.replace(/^> /, '')}`);
    else if (last && /^\s*(?:&&|\|\|? .*[^|]$)/.test(line)) {
      commands.splice(-1, 1, `${withoutLastComment(last)} ${line.trim()}`);
    }
  }
  return commands;
}

/** The script that a code fence stands for. */
export function scriptOfFence(content: string): string {
  const script = content.trim();
  const lines = script.split('\n');
  if (lines.length > LONGEST_FENCE_FIXED) return script;
  if (PROMPT.test(lines.find((line) => !runsNothing(line)) ?? ''))
    return joinCommands(commandsOfTranscript(lines)) ?? '';
  if (!syntaxErrorIn(script)) return script;
  const [first = '', ...rest] = script.split(LEADING_OPERATOR);
  const rejoined = rest.reduce((begun, part) => `${withoutLastComment(begun.trimEnd())} ${part}`, first);
  return syntaxErrorIn(rejoined) ? script : rejoined;
}
