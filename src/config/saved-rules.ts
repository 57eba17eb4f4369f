import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { withFileErrors } from '../files/errors.ts';
import { replaceFile } from '../files/replace.ts';
import { UsageError } from '../text/errors.ts';
import { parseSettingsText } from './read.ts';
import { projectStateFile } from './project-state.ts';

const content = z.object({ allow: z.array(z.string()).default([]), reads: z.boolean().optional() });

/** What answers have allowed in a project: rules by "always", and by "reads" all commands that only read it. */
export type SavedAnswers = z.infer<typeof content>;

/** Outside the repository, so that neither a commit nor the agent's edits can bring rules with them. */
export function savedRulesFile(project: string): string {
  return projectStateFile('rules', project, 'json');
}

export function savedAnswers(project: string): SavedAnswers {
  const file = savedRulesFile(project);
  if (!existsSync(file)) return { allow: [] };
  const { data, error } = content.safeParse(parseSettingsText(file, readFileSync(file, 'utf8')));
  if (data) return data;
  const isReads = error.issues[0]?.path[0] === 'reads';
  const problem = isReads ? '"reads" must be true or false' : '"allow" must be a list of rules, such as ["git diff"]';
  throw new UsageError(`${file}: ${problem}. Fix or delete it.`);
}

export function saveAnswers(project: string, added: SavedAnswers, warn?: (text: string) => void): void {
  const file = savedRulesFile(project);
  const saved = savedAnswers(project);
  const all = { project, allow: [...new Set([...saved.allow, ...added.allow])], reads: added.reads ?? saved.reads };
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  withFileErrors(file, () => replaceFile(file, `${JSON.stringify(all, null, 2)}\n`, { warn }));
}
