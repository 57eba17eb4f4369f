import * as z from 'zod';
import { oneLine } from '../../text/sanitise.ts';
import { didYouMean } from '../../text/suggest.ts';
import { MCP_PREFIX, TOOL_NAMES } from '../../tools/names.ts';
import { splitFrontMatter } from '../custom/front-matter.ts';

export interface AgentDefinition {
  name: string;
  description: string;
  /** Names, of which an MCP one may end in `*`. Without the list, every tool that an agent can have. */
  tools?: string[];
  /** Taken out of `tools`. */
  withheldTools?: string[];
  model?: string;
  instructions: string;
}

export const AGENT_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u;

// YAML takes a second colon for a nested mapping, but in a description it is punctuation.
const DESCRIPTION_WITH_COLON = /(?<=^description:[ \t]+)[^\s"'|>].*:(?: .*)?$(?!\n[ \t]+\S)/m;
const AGENT_TOOLS = TOOL_NAMES.filter((name) => name !== 'plan');

const DESCRIBE = 'It needs a "description": a line that says what the agent is for.';
const frontMatter = z.object({
  name: z.string('"name" must be the name of the file.').optional(),
  description: z.string(DESCRIBE).trim().min(1, DESCRIBE),
  tools: z
    .union([z.array(z.string()), z.string().transform((names) => names.split(/[\s,]+/).filter(Boolean))], {
      error: '"tools" must be a list of names, such as [file_read, file_search].',
    })
    .optional(),
  model: z.string('"model" must be the name of one model.').trim().optional(),
});
const KEYS = ['description', 'tools', 'model'];

async function parseYaml(text: string): Promise<Record<string, unknown>> {
  const { parseDocument } = await import('yaml');
  const quoted = text.replace(DESCRIPTION_WITH_COLON, (description) => JSON.stringify(description));
  // The line feed stands for the opening `---`, so that line numbers are the file's.
  const document = parseDocument(`\n${quoted}`, { schema: 'failsafe', logLevel: 'error' });
  const [error] = document.errors;
  if (error) throw new Error(`Its front matter is not YAML: ${error.message.replace(/:?\n[^]*/, '')}.`);
  const fields = z.record(z.string(), z.unknown()).safeParse(document.toJS() ?? {});
  if (!fields.success) throw new Error('Its front matter must be lines of "key: value".');
  return fields.data;
}

function checkTool(tool: string): void {
  if (tool === 'plan') throw new Error('Only the main conversation has "plan": take it out of "tools".');
  if (AGENT_TOOLS.includes(tool) || tool.startsWith(MCP_PREFIX)) return;
  const hint = didYouMean(tool, AGENT_TOOLS) || ` The tools are ${AGENT_TOOLS.join(', ')}.`;
  throw new Error(`There is no tool "${tool}".${hint}`);
}

/** Throws a sentence that names the fault. Unknown keys are refused: a misspelt `tools` would grant every tool. */
export async function parseAgentFile(name: string, text: string): Promise<AgentDefinition> {
  if (!AGENT_NAME.test(name)) throw new Error('Its name may hold only letters, digits, "-" and "_".');
  const { head, body: instructions } = splitFrontMatter(text);
  if (head === undefined) throw new Error('It must begin with front matter between two "---" lines.');
  const fields = await parseYaml(head);
  const unknown = Object.keys(fields).find((key) => !Object.hasOwn(frontMatter.shape, key));
  if (unknown !== undefined) {
    throw new Error(`There is no key "${unknown}".${didYouMean(unknown, KEYS) || ` The keys are ${KEYS.join(', ')}.`}`);
  }
  const { data, error } = frontMatter.safeParse(fields);
  if (!data) throw new Error(error.issues[0]?.message);
  if (data.name !== undefined && data.name.toLowerCase() !== name) {
    throw new Error(`An agent is named by its file: take "name" out, or rename the file to ${data.name}.md.`);
  }
  data.tools?.forEach(checkTool);
  if (!instructions) throw new Error('It has no instructions: write them below the front matter.');
  return {
    name,
    description: oneLine(data.description),
    tools: data.tools,
    model: data.model || undefined,
    instructions,
  };
}
