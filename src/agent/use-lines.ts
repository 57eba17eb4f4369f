// On a model without tools, an agent that may not run commands calls its tools in writing.
import { leanSchema } from '../llm/schema.ts';
import type { Tool } from '../tools/tool.ts';
import type { Agent } from './agent.ts';

const USE_LINE = /^ {0,3}[*`]*use[*`]*:[*` ]*([\w-]+)[*` ]*(\{.*?)[*` ]*$/gim;

export interface WrittenCall {
  name: string;
  arguments: string;
}

interface Parameters {
  properties?: object;
  required?: string[];
}

/** A tool's arguments by name, with `?` after those that may be left out: `path, offset?, limit?`. */
export function signatureOf({ parameters, schema }: Tool): string {
  const { properties = {}, required = [] }: Parameters = parameters ?? leanSchema(schema);
  return Object.keys(properties)
    .map((name) => (required.includes(name) ? name : `${name}?`))
    .join(', ');
}

export function useLinesGuidance({ tools }: Agent): string {
  return `To use a tool, write a line of its own with "use:", its name, and its arguments as JSON, like this:
use: some_tool {"name": "value"}
Then end your reply, and you will be sent the result: never make it up. A reply with no "use:" line ends your turn. Your tools:
${tools.map((tool) => `- ${tool.name} (${signatureOf(tool)}): ${tool.description}`).join('\n')}`;
}

export function callsWrittenIn(reply: string): WrittenCall[] {
  return [...reply.matchAll(USE_LINE)].map(([, name = '', json = '']) => ({ name, arguments: json }));
}
