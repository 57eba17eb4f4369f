// What a model is told of the user's rules and skills, and when.
import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isWithin, resolveLinks } from '../files/paths.ts';
import { perSession, type Session, type WorkContext } from '../runtime/context.ts';
import { runNode } from '../runtime/nodes.ts';
import { tellModel, warnOnce } from '../runtime/notices.ts';
import { oneLine } from '../text/sanitise.ts';
import { confirmRead, skillFoldersOf } from '../tools/files/permission.ts';
import { takeSeenPaths } from '../tools/files/seen.ts';
import { type Location } from '../workspace/location.ts';
import { loadCommandFiles, type CommandFile } from './custom/commands.ts';
import { repositoryOf } from './custom/files.ts';
import { quoteRules, readFolderRules, readRules, type RulesOptions } from './custom/rules.ts';

/** The descriptions of all skills share this many characters, though each keeps its first `SHORTEST_DESCRIPTION`. */
const DESCRIPTIONS_BUDGET = 24_000;
const SHORTEST_DESCRIPTION = 120;

/** By the file's path, so that it is asked about once. */
const importAnswersOf = perSession(() => new Map<string, Promise<boolean>>());

async function confirmImport(context: WorkContext, file: Location): Promise<boolean> {
  const { status } = await runNode(
    context,
    { kind: 'operation', name: `Import(${oneLine(file.name)})` },
    async (node) => {
      const refusal = await confirmRead(node, file, "The project's rules import this file. Read it?");
      return refusal ?? { summary: 'Added to the rules', result: file.real };
    },
  );
  if (status === 'interrupted') importAnswersOf(context.session).delete(file.real);
  return status === 'completed';
}

/** For a list of what is loaded, which must ask nothing. */
export async function wasImportApproved(session: Session, file: Location): Promise<boolean> {
  return Promise.race([importAnswersOf(session).get(file.real) ?? false, Promise.resolve(false)]);
}

function rulesOptionsFor(context: WorkContext): RulesOptions {
  const { session, workspace } = context;
  const answers = importAnswersOf(session);
  return {
    inCheckout: (folder) => join(session.project.root, relative(workspace.root, folder)),
    mayImport(file) {
      const answer = answers.get(file.real) ?? confirmImport(context, file);
      answers.set(file.real, answer);
      return answer;
    },
  };
}

/** Where a model finds a skill. In a worktree that is its own copy if git tracks one, so that scripts run there. */
export function skillPath({ session, workspace }: WorkContext, { path, source }: CommandFile): string {
  const nearby = relative(session.project.root, path);
  return source === 'project' && existsSync(join(workspace.root, nearby)) ? nearby : path;
}

/** Lets the model read the files that come with a skill, unasked. */
export function openSkillFolder(context: WorkContext, skill: CommandFile): void {
  const folder = resolveLinks(dirname(resolve(context.workspace.root, skillPath(context, skill))));
  const roots = [context.workspace.root, context.session.project.root];
  // A project's skill folder could be a link to anywhere, with only its SKILL.md leading back.
  if (skill.source === 'user' || roots.some((root) => isWithin(repositoryOf(root), folder)))
    skillFoldersOf(context.session).add(folder);
}

async function skillsGuidance(context: WorkContext): Promise<string> {
  const { files, faults } = await loadCommandFiles(context.session.project.root);
  for (const fault of faults.values()) warnOnce(context.session, fault);
  const skills = files.filter(({ isForModel }) => isForModel);
  if (!skills.length) return '';
  const longest = Math.max(SHORTEST_DESCRIPTION, Math.floor(DESCRIPTIONS_BUDGET / skills.length));
  for (const skill of skills) openSkillFolder(context, skill);
  return [
    "When a skill fits the work, read its file first and follow it. Paths in it are relative to that file's folder.",
    '<skills>',
    ...skills.map((skill) => `${skill.name} (${skillPath(context, skill)}): ${oneLine(skill.description, longest)}`),
    '</skills>',
  ].join('\n');
}

async function rulesGuidance(context: WorkContext): Promise<string> {
  const { root } = context.workspace;
  const { files, faults } = await readRules(root, rulesOptionsFor(context));
  for (const fault of faults) warnOnce(context.session, fault);
  const heading = `Follow the project's rules${files.length > 1 ? '; where they differ, the later file holds' : ''}.`;
  return files.length ? [heading, ...files.map((file) => quoteRules(file, root))].join('\n') : '';
}

/** The end of the system prompt. Empty where there are no skills and no rules. */
export async function projectGuidance(context: WorkContext): Promise<string> {
  return [await skillsGuidance(context), await rulesGuidance(context)].filter(Boolean).join('\n\n');
}

/** From the top down, without `root` itself. */
function foldersBetween(root: string, file: string): string[] {
  const folder = dirname(file);
  if (folder === root || !isWithin(root, folder)) return [];
  // A dependency's rules are for those who work on it.
  return [...foldersBetween(root, folder), folder].filter(
    (each) => !/\/node_modules(\/|$)/.test(each.slice(root.length)),
  );
}

/**
 * Tells a model the rules of the subfolders in which it has just read or changed a file. They come as a note, since a
 * change to the system prompt would cost the server's cache. The conversation itself shows which it already has, so
 * they come again after a compaction or a rewind has dropped them.
 */
export async function tellFolderRules(agent: WorkContext & { projectRules?: string }): Promise<void> {
  const { session, conversation } = agent;
  const { root } = agent.workspace;
  const isKnown = (quoted: string): boolean =>
    agent.projectRules?.includes(quoted) ||
    session.conversations
      .entriesOf(conversation)
      .some(({ origin, messages }) => origin === 'note' && messages[0]?.text.includes(quoted));
  for (const folder of new Set(takeSeenPaths(agent).flatMap((path) => foldersBetween(root, path)))) {
    const { files, faults } = await readFolderRules(folder, rulesOptionsFor(agent));
    for (const fault of faults) warnOnce(session, fault);
    const unheard = files.map((file) => quoteRules(file, root)).filter((quoted) => !isKnown(quoted));
    if (unheard.length)
      tellModel(agent, [`Follow these rules too, for the files in ${relative(root, folder)}/.`, ...unheard].join('\n'));
  }
}
