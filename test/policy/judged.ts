import { judge, type Origin } from '../../src/policy/judge.ts';
import { analyseCommand } from '../../src/policy/analysis.ts';
import { readingsOfRule } from '../../src/policy/rule.ts';
import { pathContextOf } from '../../src/tools/commands/session-policy.ts';

interface Options {
  allow?: string[];
  saved?: string[];
  deny?: string[];
  confirms?: boolean;
  origin?: Origin;
  project?: string;
}

/** What the policy says of a command. Nothing is run. */
export function judged(command: string, options: Options = {}) {
  const {
    allow = [],
    saved = [],
    deny = [],
    confirms = true,
    origin = 'model',
    project = '/srv/wilk-none/app',
  } = options;
  const rules = (texts: string[]) => texts.flatMap(readingsOfRule);
  const paths = pathContextOf(project, '/srv/wilk-none');
  return judge(analyseCommand(command), origin, {
    allow: rules(allow),
    saved: rules(saved),
    deny: rules(deny),
    confirms,
    paths,
  });
}
