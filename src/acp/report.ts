// Reading what an agent reports of a call. The protocol leaves most of it open, and each agent has its own way.
import { resolve } from 'node:path';
import type { Diff, ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk';
import { isObject } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';
import { afterCd } from '../tools/commands/workdir.ts';
import { quoteWord } from '../text/shell.ts';

/** All the updates of one call, merged. */
export type CallReport = ToolCallUpdate;

/** The value under these keys, in data of any shape. */
export function valueAt(data: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => (isObject(value) ? value[key] : undefined), data);
}

const firstText = (...values: unknown[]): string | undefined =>
  values.find((value): value is string => typeof value === 'string' && value !== '');

export function diffsOf({ content }: CallReport): Diff[] {
  return (content ?? []).filter((item) => item.type === 'diff');
}

/** What an update leaves out stays. So does a diff, which some agents replace with "Wrote file". */
export function mergeReports(report: CallReport, update: ToolCallUpdate): CallReport {
  const given = Object.fromEntries(Object.entries(update).filter(([, value]) => (value ?? undefined) !== undefined));
  const merged: CallReport = { ...report, ...given, _meta: { ...report._meta, ...update._meta } };
  if (update.content && !diffsOf(update).length)
    merged.content = [...(report.content ?? []).filter(({ type }) => type === 'diff'), ...update.content];
  if (!update.locations?.length) merged.locations = report.locations;
  return merged;
}

function commandText(given: unknown): string | undefined {
  if (!Array.isArray(given)) return firstText(given);
  const words = given.map(String);
  return words.length === 3 && /(?:^|\/)(?:ba|z)?sh -l?c$/.test(`${words[0]} ${words[1]}`)
    ? words[2]
    : words.map(quoteWord).join(' ');
}

/** The command as it would be typed in `root`. `isFinal` takes the title for it if there is no other, as Gemini means it. */
export function commandOf({ kind, title, rawInput }: CallReport, root: string, isFinal: boolean): string | undefined {
  if (kind && kind !== 'execute') return undefined;
  const given = commandText(valueAt(rawInput, 'command') ?? valueAt(rawInput, 'cmd'));
  const command = given ?? (kind && (isFinal || rawInput === undefined) ? firstText(title) : undefined);
  const folder = firstText(...['workdir', 'directory', 'cwd'].map((key) => valueAt(rawInput, key)));
  return command && folder && resolve(root, folder) !== root ? afterCd(folder, command) : command;
}

export function pathsOf(report: CallReport): string[] {
  const named = firstText(...['file_path', 'filePath', 'path'].map((key) => valueAt(report.rawInput, key)));
  const paths = [...diffsOf(report), ...(report.locations ?? [])].map(({ path }) => path);
  return [...new Set(paths.length || !named ? paths : [named])];
}

export function changesFiles(report: CallReport): boolean {
  return ['edit', 'delete', 'move'].includes(report.kind ?? '') || diffsOf(report).length > 0;
}

/** The agent's own name for the tool, which stays the same from call to call. */
export function toolOf({ name, _meta, toolCallId, title }: CallReport): string {
  return oneLine(firstText(name, _meta?.toolName, /^(\w+?)__call/.exec(toolCallId)?.[1], title) ?? 'tool', 80);
}

const VERBS: Partial<Record<ToolKind, string>> = {
  read: 'Read',
  edit: 'Edit',
  delete: 'Delete',
  move: 'Move',
  search: 'Search',
  fetch: 'Fetch',
  think: 'Think',
};

/** For a call that is no command. `paths` are as the user knows them. */
export function callLabel({ kind, title, rawInput }: CallReport, paths: string[]): string {
  const sought = firstText(...['pattern', 'query', 'url'].map((key) => valueAt(rawInput, key)));
  const subject = kind === 'search' || kind === 'fetch' ? firstText(sought, title) : firstText(paths.join(', '), title);
  return `${VERBS[kind ?? 'other'] ?? 'Tool'}(${oneLine(subject ?? '')})`;
}

/** The whole of its output so far, where the agent sends it so. */
export function outputOf({ content, rawOutput }: CallReport): string {
  const texts = (content ?? []).flatMap((item) =>
    item.type === 'content' && item.content.type === 'text' ? item.content.text : [],
  );
  return firstText(valueAt(rawOutput, 'output'), texts.join('\n'), rawOutput) ?? '';
}

/** The piece of output that this update adds, where the agent sends it so. */
export function addedOutputOf({ _meta }: ToolCallUpdate): string | undefined {
  return firstText(valueAt(_meta, 'terminal_output', 'data'), valueAt(_meta, 'terminal_output_delta', 'data'));
}

export function exitCodeIn({ _meta, rawOutput }: CallReport): number | undefined {
  return [
    valueAt(_meta, 'terminal_exit', 'exit_code'),
    valueAt(rawOutput, 'exitCode'),
    valueAt(rawOutput, 'exit_code'),
    valueAt(rawOutput, 'metadata', 'exit'),
  ].find((code) => typeof code === 'number');
}
