import { oneLine } from '../../text/sanitise.ts';
import { MCP_PREFIX, TOOL_NAMES } from '../../tools/names.ts';
import { readFrontMatter } from '../custom/front-matter.ts';
import { AGENT_NAME, type AgentDefinition } from './agent-file.ts';

const LONGEST_DESCRIPTION = 600;

const TOOLS = new Map(
  Object.entries({
    bash: ['shell_exec', 'job'],
    read: ['file_read'],
    write: ['file_write'],
    edit: ['file_edit'],
    multiedit: ['file_edit'],
    glob: ['file_search'],
    grep: ['file_search'],
    ls: ['file_search'],
    webfetch: ['web_fetch'],
    websearch: ['web_search'],
    task: ['delegate'],
    agent: ['delegate'],
    askuserquestion: ['ask_user'],
    '*': ['*'],
  }),
);

/** These name Claude's models, which the session's server may not have. */
const OTHER_MODEL = /^(?:inherit|default|sonnet|opus|haiku|opusplan|claude-.*)(?:\[\w+\])?$/i;

/** `Bash(git:*)` is `Bash`. A tool that Wilk has nothing like is dropped. */
function toolsIn(list: string): string[] {
  const names = list.replace(/\([^)]*\)/g, '').match(/[\w*-]+/g) ?? [];
  const mapped = names.flatMap((name) => {
    // A server's name alone stands for all its tools.
    if (name.startsWith(MCP_PREFIX)) return name.split('__').length > 2 || name.endsWith('*') ? name : `${name}__*`;
    return TOOLS.get(name.toLowerCase()) ?? (TOOL_NAMES.includes(name) ? name : []);
  });
  return [...new Set(mapped)];
}

/** An agent of `.claude/agents`, which is named by its front matter. Keys that mean nothing here are ignored. */
export async function parseClaudeAgent(fileName: string, text: string): Promise<AgentDefinition> {
  const { fields, body } = await readFrontMatter(text);
  const name = [fields.get('name') ?? '', fileName].find((each) => AGENT_NAME.test(each))?.toLowerCase();
  // The examples that often follow are written for another agent's tools.
  const [said = '', ...examples] = (fields.get('description') ?? '').replaceAll('\\n', ' ').split('<example>');
  const description = oneLine(said, LONGEST_DESCRIPTION).replace(/ Examples?:$/, '') || examples[0];
  if (!name) throw new Error('Its name may hold only letters, digits, "-" and "_".');
  if (!description) throw new Error('It needs a "description" in its front matter.');
  if (!body) throw new Error('It has no instructions: write them below the front matter.');
  const [tools, withheld, model] = ['tools', 'disallowedtools', 'model'].map((key) => fields.get(key));
  return {
    name,
    description: oneLine(description, LONGEST_DESCRIPTION),
    tools: tools === undefined || /^all( tools)?$/i.test(tools) ? undefined : toolsIn(tools),
    withheldTools: withheld ? toolsIn(withheld) : undefined,
    model: model && !OTHER_MODEL.test(model) ? model : undefined,
    instructions: body,
  };
}
