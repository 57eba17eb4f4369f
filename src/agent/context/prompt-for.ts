import { leanSchema } from '../../llm/schema.ts';
import type { Prompt, ToolSpec } from '../../llm/transport.ts';
import type { Tool } from '../../tools/tool.ts';
import type { Agent } from '../agent.ts';
import { systemPrompt } from '../prompt.ts';

const specs = new WeakMap<Tool, ToolSpec>();

function specOf(tool: Tool): ToolSpec {
  const { name, description, schema, parameters } = tool;
  const spec = specs.get(tool) ?? { name, description, parameters: parameters ?? leanSchema(schema) };
  specs.set(tool, spec);
  return spec;
}

/** Between compactions it only grows at its end, which lets a server use its cache for all the rest. */
export function promptFor(agent: Agent, hasTools: boolean): Prompt {
  return {
    system: systemPrompt(agent, hasTools),
    tools: hasTools ? agent.tools.map(specOf) : [],
    messages: agent.session.conversations.messagesOf(agent.id),
  };
}
