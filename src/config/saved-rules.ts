import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { withFileErrors } from '../files/errors.ts';
import { replaceFile } from '../files/replace.ts';
import { UsageError } from '../text/errors.ts';
import { parseSettingsText } from './read.ts';
import { projectStateFile } from './project-state.ts';

const content = z.object({ allow: z.array(z.string()).default([]) });

/** Outside the repository, so that neither a commit nor the agent's edits can bring rules with them. */
export function savedRulesFile(project: string): string {
  return projectStateFile('rules', project, 'json');
}

/** The allow rules that answers of "always" have saved for a project. */
export function savedRules(project: string): string[] {
  const file = savedRulesFile(project);
  if (!existsSync(file)) return [];
  const { data } = content.safeParse(parseSettingsText(file, readFileSync(file, 'utf8')));
  if (!data) throw new UsageError(`${file}: "allow" must be a list of rules, such as ["git diff"]. Fix or delete it.`);
  return data.allow;
}

export function saveRules(project: string, rules: string[], warn?: (text: string) => void): void {
  const file = savedRulesFile(project);
  const allow = [...new Set([...savedRules(project), ...rules])];
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  withFileErrors(file, () => replaceFile(file, `${JSON.stringify({ project, allow }, null, 2)}\n`, { warn }));
}
