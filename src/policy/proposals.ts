import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { MAX_DEPTH } from './analysis.ts';

const FENCE = /^(\s*)(`{3,}|~{3,})\s*([^\s`]*)[^`]*$/;
const SHELL_FENCE = /^(?:|sh|bash|zsh|shell|console|shell-session)$/i;
const RUN_LINE = /^( *)([*_`]*)run([*_`]*):(.*)$/i;
/** As in Markdown, a line that is indented further is part of something else, such as YAML. */
const MAX_INDENT = 3;
const MAX_CONTINUATION_LINES = 300;
/** Some chat templates open the block in the prompt, so that only its end shows that the reply began with reasoning. */
const END_OF_REASONING = /^<\/think>\s*$/;

export interface Proposal {
  command: string;
  /** The reply ended, or moved on, inside a quote, a heredoc or the like. */
  isUnfinished?: boolean;
}

type Found = Proposal & { linesTaken: number };

interface Opening {
  /** The command's first line. */
  first: string;
  /** Markdown marks, such as `**`, that the command's last line has to close. */
  unclosed: string;
}

interface Fence {
  indent: number;
  marker: string;
  isShell: boolean;
}

function fenceOpenedBy(line = ''): Fence | undefined {
  const [, indent, marker, label = ''] = FENCE.exec(line) ?? [];
  return marker ? { indent: indent?.length ?? 0, marker, isShell: SHELL_FENCE.test(label) } : undefined;
}

function closes(line: string, { marker }: Fence): boolean {
  return /^\s*(?:`+|~+)\s*$/.test(line) && line.trim().startsWith(marker);
}

const unindented = (line: string, indent: number): string => line.replace(new RegExp(`^ {0,${indent}}`), '');

/** Takes off the bold, the code marks or the prompt around a command. */
function unwrapped(text: string): string {
  const bare = /^\*\*(.+)\*\*$/s.exec(text)?.[1] ?? text;
  // What follows a code span is prose, unless it reads as the path or the options of a substituted program.
  const span = /^(`+)(?!`)(.+?)\1(?:$|[.,;:!]|\s(?!\s*--?\w))/s.exec(bare)?.[2]?.trim();
  return (span ?? bare).replace(/^\$ +/, '');
}

/** What follows the colon, less the marks that close those opened before `run`. */
function openingOf(opened: string, closed: string, afterColon: string): Opening {
  const unclosed = opened.split('').reverse().join('').slice(closed.length);
  const closedAtColon = [unclosed, unclosed.charAt(0)].find((marks) => afterColon.startsWith(marks)) ?? '';
  const atEnd = unclosed.slice(closedAtColon.length);
  const end = atEnd ? afterColon.lastIndexOf(atEnd) : -1;
  const first = unwrapped(afterColon.slice(closedAtColon.length, end < 0 ? undefined : end).trim());
  return { first, unclosed: end < 0 ? atEnd : '' };
}

function openHeredocIn(node: SyntaxNode, depth = 0): string | undefined {
  if (node.type === 'HereDoc' && !node.closing) return node.delimiter?.value;
  let delimiter: string | undefined;
  if (depth < MAX_DEPTH) forEachChild(node, (child) => void (delimiter ??= openHeredocIn(child, depth + 1)));
  return delimiter;
}

/** Undefined for a complete command. `delimiter` is that of a heredoc that is still open. */
function incompleteIn(text: string): { delimiter?: string } | undefined {
  const script = parse(text);
  const delimiter = openHeredocIn(script);
  const isOpen = script.errors?.some(({ message }) => /^(?:unterminated|expected)/.test(message));
  return delimiter !== undefined || isOpen || /(?<!\\)(?:\\\\)*\\$/.test(text) ? { delimiter } : undefined;
}

/** A command that goes on through as many of `following` as bash would take, within its `fence`. */
function continued({ first, unclosed }: Opening, following: string[], fence: Fence | undefined): Found {
  const unmarked = (text: string): string =>
    unclosed && text.endsWith(unclosed) ? text.slice(0, -unclosed.length) : text;
  const unfinished = { command: first, isUnfinished: true };
  let [command, linesTaken] = [first, 0];
  for (let steps = 0; steps < MAX_CONTINUATION_LINES; steps++) {
    const incomplete = incompleteIn(command);
    if (!incomplete) return { command, linesTaken };
    const { delimiter } = incomplete;
    if (delimiter === undefined) {
      const next = following[linesTaken++];
      if (next === undefined || (fence && closes(next, fence))) break;
    } else {
      // Marks may follow the delimiter. Whether the line really ends the heredoc is for the parser to say.
      const end = following.findIndex((line, index) => index >= linesTaken && line.trim().startsWith(delimiter));
      // The rest of the reply is the heredoc's text, so none of it is a command.
      if (end < 0) return { ...unfinished, linesTaken: following.length };
      linesTaken = end + 1;
    }
    command = unwrapped(unmarked([first, ...following.slice(0, linesTaken)].join('\n')));
  }
  return { ...unfinished, linesTaken: 0 };
}

/** The fenced block that follows a bare `run:`. */
function block(following: string[]): Found | undefined {
  const start = following.findIndex((line) => line.trim());
  const fence = fenceOpenedBy(following[start]);
  if (!fence?.isShell) return undefined;
  const lines = following.slice(start + 1).map((line) => unindented(line, fence.indent));
  if (RUN_LINE.test(lines[0] ?? '')) return undefined;
  const inHeredoc = (index: number): boolean => incompleteIn(lines.slice(0, index).join('\n'))?.delimiter !== undefined;
  const end = lines.findIndex((line, index) => closes(line, fence) && !inHeredoc(index));
  const body = end < 0 ? lines : lines.slice(0, end);
  // In a transcript, the lines without a prompt are output.
  const typed = body[0]?.startsWith('$ ') ? body.flatMap((line) => /^[$>] (.*)/.exec(line)?.[1] ?? []) : body;
  return { command: typed.join('\n').trim(), isUnfinished: end < 0 || undefined, linesTaken: start + body.length + 2 };
}

/** The commands that a reply proposes with `run:` lines, in order. */
export function proposalsIn(reply: string): Proposal[] {
  const lines = reply.split(/\r?\n/);
  let proposals: Proposal[] = [];
  let fence: Fence | undefined;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] as string;
    const [, indent, opened = '', closed = '', afterColon = ''] = RUN_LINE.exec(line) ?? [];
    if (indent === undefined) {
      if (!fence && END_OF_REASONING.test(line)) proposals = [];
      fence = fence ? (closes(line, fence) ? undefined : fence) : fenceOpenedBy(line);
      continue;
    }
    if (fence?.isShell === false || indent.length - (fence?.indent ?? 0) > MAX_INDENT) continue;
    const { first, unclosed } = openingOf(opened, closed, afterColon);
    const following = lines.slice(at + 1).map((next) => unindented(next, indent.length));
    const opensBlock = !fence && (!first || FENCE.test(first));
    const found = opensBlock ? block([first, ...following]) : continued({ first, unclosed }, following, fence);
    if (!found) continue;
    const { linesTaken, ...proposal } = found;
    if (proposal.command) proposals.push(proposal);
    at += opensBlock ? linesTaken - 1 : linesTaken;
  }
  return proposals;
}
