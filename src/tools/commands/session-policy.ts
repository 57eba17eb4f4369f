import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { savedAnswers, type SavedAnswers } from '../../config/saved-rules.ts';
import type { Policy } from '../../policy/judge.ts';
import type { PathContext } from '../../policy/warnings.ts';
import { readingsOfRule, type Rule } from '../../policy/rule.ts';
import { messageOf } from '../../text/errors.ts';
import { reveal } from '../../text/sanitise.ts';
import { locate, type Location } from '../../workspace/location.ts';
import { isSecret, runsLater } from '../../files/sensitive.ts';
import type { Session, WorkContext } from '../../runtime/context.ts';
import { warnOnce } from '../../runtime/notices.ts';

function rulesFrom(session: Session, texts: string[], source: string): Rule[] {
  return texts.flatMap((text) => {
    const rules = readingsOfRule(text);
    const problem = `Ignoring "${reveal(text)}" in ${source}: a rule is the plain leading words of one command, such as "git diff".`;
    if (!rules.length) warnOnce(session, problem);
    return rules;
  });
}

/** A damaged file only means more questions. */
export function readSaved(session: Session): SavedAnswers {
  try {
    return savedAnswers(session.project.root);
  } catch (error) {
    warnOnce(session, messageOf(error));
    return { allow: [] };
  }
}

export function pathContextOf(
  project: string,
  home: string,
  find = (path: string): Location => locate(project, path),
): PathContext {
  const follow: PathContext['follow'] = (path) => {
    try {
      return find(path);
    } catch {
      return { path, isOutside: !path.startsWith(`${project}/`) };
    }
  };
  return { project, home, follow, exists: existsSync, isSecret, runsLater };
}

/** The rules as they stand now, since settings can be switched and another session can save a rule. */
export function policyOf({ session, workspace }: WorkContext): Policy {
  const { settings, env } = session.invocation;
  const confirms = settings['commands.confirm'] && !settings['commands.sandbox'];
  return {
    allow: rulesFrom(session, settings['commands.allow'], 'commands.allow'),
    deny: rulesFrom(session, settings['commands.deny'], 'commands.deny'),
    saved: confirms ? rulesFrom(session, readSaved(session).allow, 'the saved rules') : [],
    confirms,
    paths: pathContextOf(workspace.root, env.HOME ?? homedir(), (path) => workspace.locate(path)),
  };
}
