// Which of an agent's tools a request spells out. MCP tools that would cost the request are reached through one gateway.
import * as z from 'zod';
import { leanSchema } from '../llm/schema.ts';
import type { ToolSpec } from '../llm/transport.ts';
import { perSession } from '../runtime/context.ts';
import { warnOnce } from '../runtime/notices.ts';
import { plural } from '../text/format.ts';
import { isObject, parseJson } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';
import { applyPatch, fileEdit, fileWrite } from '../tools/files/write.ts';
import { MCP_PREFIX } from '../tools/names.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import type { Agent } from './agent.ts';
import type { WrittenCall } from './use-lines.ts';

const GATEWAY = 'mcp_more';
/** OpenAI's limit. */
const MOST_TOOLS = 128;
/** About 25,000 tokens. */
const MOST_MCP_BYTES = 100_000;
const MOST_LISTED_BYTES = 4000;
const MOST_DESCRIBED = 8;

/** What model servers have refused in this session. */
const refusedIn = perSession(() => ({ names: new Set<string>(), isAll: false }));

const isMcp = ({ name }: Tool): boolean => name.startsWith(MCP_PREFIX);

function specText({ name, description, parameters }: Tool): string {
  return `${name}: ${description}\nArguments: ${JSON.stringify(parameters)}`;
}

function heldBack({ session, tools }: Agent): Tool[] {
  const refused = refusedIn(session);
  const all = tools.filter(isMcp);
  const sizes = new Map(all.map((tool) => [tool, specText(tool).length]));
  const usable = refused.isAll ? [] : all.filter(({ name }) => !refused.names.has(name));
  const needsGateway = usable.length < all.length || tools.length > MOST_TOOLS;
  let bytesLeft = MOST_MCP_BYTES;
  // Smallest first, so that one huge schema costs no other tool its place.
  const offered = usable
    .toSorted((a, b) => (sizes.get(a) ?? 0) - (sizes.get(b) ?? 0))
    .slice(0, MOST_TOOLS - (tools.length - all.length) - Number(needsGateway))
    .filter((tool) => (bytesLeft -= sizes.get(tool) ?? 0) >= 0);
  return all.filter((tool) => !offered.includes(tool));
}

function gatewayTo(held: Tool[]): Tool {
  const names = held.map(({ name }) => name).join(', ');
  return defineTool({
    name: GATEWAY,
    description:
      'Reach further MCP tools. Give tool alone (a name, or words to look for) to learn its arguments, ' +
      `and with arguments to call it. There are ${held.length}: ${oneLine(names, MOST_LISTED_BYTES)}`,
    schema: z.object({ tool: z.string(), arguments: z.string().describe('A JSON object').optional() }),
    concurrent: true,
    label: ({ tool }) => `Find tool("${oneLine(tool)}")`,
    async run({ tool: query }) {
      const words = query.toLowerCase().split(/\s+/);
      const exact = held.filter(({ name }) => name === query);
      const fits = ({ name, description }: Tool): boolean =>
        words.every((word) => `${name} ${description}`.toLowerCase().includes(word));
      const found = exact.length ? exact : held.filter(fits);
      const others = found.slice(MOST_DESCRIBED).map(({ name }) => name);
      const texts = [...found.slice(0, MOST_DESCRIBED).map(specText), others.length && `Also: ${others.join(', ')}`];
      return {
        summary: `Found ${plural(found.length, 'tool')}`,
        result: texts.filter(Boolean).join('\n\n') || `No tool fits. There are: ${names}`,
      };
    },
  });
}

function offeredTools(agent: Agent): Tool[] {
  const held = heldBack(agent);
  return held.length ? [...agent.tools.filter((tool) => !held.includes(tool)), gatewayTo(held)] : agent.tools;
}

const specs = new WeakMap<Tool, ToolSpec>();

export function specOf(tool: Tool): ToolSpec {
  const { name, description, schema, parameters } = tool;
  const spec = specs.get(tool) ?? { name, description, parameters: parameters ?? leanSchema(schema) };
  specs.set(tool, spec);
  return spec;
}

const TRAINED_ON_PATCHES = /(?:^|[/.:])(?:gpt-(?:4\.1|[5-9]|oss)|o[34](?:-|$))|codex/i;

/** A patch also creates and deletes files. */
const mayPatch = ({ tools }: Agent): boolean => tools.includes(fileEdit) && tools.includes(fileWrite);

export function toolSpecsFor(agent: Agent, model: string): ToolSpec[] {
  const prefersPatches = mayPatch(agent) && TRAINED_ON_PATCHES.test(model);
  return offeredTools(agent).map((tool) => specOf(prefersPatches && tool === fileEdit ? applyPatch : tool));
}

/** A tool that is not offered still answers to its name. */
export function callableTools(agent: Agent): Tool[] {
  return [...new Set([...agent.tools, ...offeredTools(agent), ...(mayPatch(agent) ? [applyPatch] : [])])];
}

/** The call that a use of the gateway stands for. Any other call stays as it is. */
export function throughGateway(call: WrittenCall): WrittenCall {
  const given = call.name === GATEWAY ? parseJson(call.arguments) : undefined;
  if (!isObject(given) || typeof given.tool !== 'string' || !given.arguments) return call;
  const json = typeof given.arguments === 'string' ? given.arguments : JSON.stringify(given.arguments);
  return { name: given.tool, arguments: json };
}

const ABOUT_TOOLS =
  /schema|function.?declarations?|\btools(?:[.[]\d|\W.{0,40}(?:too long|maximum|limit))|too many (?:tools|func)/i;
const TOOL_INDEX = /(?:function.?declarations|\btools(?!\[0\]\.function.?declarations))[.[](\d+)/i;

/** Moves every MCP tool behind the gateway. False if the request had none. */
export function holdBackAllTools(agent: Agent, why: string): boolean {
  if (!offeredTools(agent).some(isMcp)) return false;
  refusedIn(agent.session).isAll = true;
  warnOnce(agent.session, `The model now looks up MCP tools as it needs them. ${why}`);
  return true;
}

/** If a model server's complaint is about MCP tools, moves them behind the gateway. True if a new try is worthwhile. */
export function holdBackRefusedTools(agent: Agent, complaint: string): boolean {
  if (!ABOUT_TOOLS.test(complaint)) return false;
  const offered = offeredTools(agent);
  const words = new Set(complaint.match(/[\w-]+/g));
  const blamed = offered.find(({ name }) => words.has(name)) ?? offered[Number(TOOL_INDEX.exec(complaint)?.[1])];
  if (!blamed || !isMcp(blamed)) return holdBackAllTools(agent, 'The model server refused their list.');
  refusedIn(agent.session).names.add(blamed.name);
  warnOnce(
    agent.session,
    `The model server refused the schema of ${blamed.name}, so the model now looks that tool up.`,
  );
  return true;
}
