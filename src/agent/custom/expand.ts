import { dirname } from 'node:path';
import type { WorkContext } from '../../runtime/context.ts';
import { tellModel } from '../../runtime/notices.ts';
import { runCommandNode } from '../../tools/command.ts';
import { openSkillFolder, skillPath } from '../instructions.ts';
import { commandCalledBy } from './commands.ts';

const SHELL_PART = /(?<=^|[\s(])!`([^`]+)`/;
const PLACEHOLDER = /\$ARGUMENTS\[(\d+)\]|\$ARGUMENTS\b|\$(\d+)(?![\w%]|[.,]\d)|\$\{CLAUDE_SKILL_DIR\}/g;
const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\S)+/g;
const QUOTED = /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/g;

/** Split as a shell would, but a quote that is never closed is just a character. */
function wordsOf(args: string): string[] {
  const unquote = (_all: string, double?: string, single?: string, escaped?: string): string =>
    double?.replace(/\\(["\\$`])/g, '$1') ?? single ?? escaped ?? '';
  return (args.match(WORD) ?? []).map((word) => word.replace(QUOTED, unquote));
}

/**
 * A file's text with its arguments in, as prose at even places and commands at odd ones. It is split first, so that
 * no argument can become a command. A `$3` with no such argument stays, since it may be a price, or awk's.
 */
export function fillIn(body: string, args: string, folder: string): string[] {
  const words = wordsOf(args);
  let tookArguments = false;
  const fill = (found: string, indexed?: string, short?: string): string => {
    if (found.startsWith('${')) return folder;
    const index = indexed ?? short;
    const value = index === undefined ? args : words[Number(index)];
    tookArguments ||= value !== undefined;
    return value ?? found;
  };
  const parts = body.split(SHELL_PART).map((part) => part.replace(PLACEHOLDER, fill));
  return args && !tookArguments ? parts.with(-1, `${parts.at(-1)}\n\nARGUMENTS: ${args}`) : parts;
}

/**
 * If a message calls a command or a skill, tells the model what that stands for. Gives the text whose `@paths` are to
 * be attached, which is never a command's output.
 */
export async function expandMessage(context: WorkContext, text: string): Promise<string> {
  const called = await commandCalledBy(text, context.session.project.root);
  if (!called) return text;
  const { file, args } = called;
  const folder = dirname(skillPath(context, file));
  const parts = fillIn(file.body, args, folder);
  let expanded = '';
  for (const [index, part] of parts.entries()) {
    // As the model's own, since the user may never have read the file: it asks, and deny rules hold.
    const request = { command: part, origin: 'model', note: `It is part of /${file.name}.` } as const;
    expanded += index % 2 ? (await runCommandNode(context, request)).result : part;
    context.signal.throwIfAborted();
  }
  if (file.kind === 'skill') openSkillFolder(context, file);
  const paths = file.kind === 'skill' ? ` Paths in it are relative to ${folder}.` : '';
  tellModel(context, `The user's /${file.name} stands for this.${paths}\n\n${expanded}`);
  return parts.filter((_part, index) => index % 2 === 0).join(' ');
}
