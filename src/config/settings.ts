import { isAbsolute, normalize } from 'node:path';
// The mini build, since this file loads before the dashboard's first frame.
import * as z from 'zod/mini';
import { parseHost } from './hosts.ts';
import { globFault } from '../text/glob.ts';

interface Setting<Value> {
  /** For the docs. */
  about: string;
  schema: z.ZodMiniType<Value>;
  /** What is allowed, for an error message. */
  allowed: string;
  fallback: Value;
  /** Whether a project needs the user's trust to set this value. */
  needsTrust(value: Value): boolean;
}

const always = (): boolean => true;
const never = (): boolean => false;
const whenOff = (value: boolean): boolean => !value;
const whenOn = (value: boolean): boolean => value;
const leavesProject = (paths: string[]): boolean =>
  paths.some((path) => isAbsolute(path) || path.startsWith('~') || normalize(path).split('/').includes('..'));

const word = z.string().check(z.trim(), z.minLength(1));
const address = z.url({ protocol: /^https?$/ });
const ADDRESS = 'an http or https address';
const variable = z.string().check(z.regex(/^[A-Za-z_]\w*$/));
const VARIABLE = "the name of an environment variable (not the key's value)";

function setting<Value>(
  about: string,
  schema: z.ZodMiniType<Value>,
  allowed: string,
  fallback: NoInfer<Value>,
  needsTrust: (value: Value) => boolean = never,
): Setting<Value> {
  return { about, schema, allowed, fallback, needsTrust };
}

function optional<Value>(
  about: string,
  schema: z.ZodMiniType<Value>,
  allowed: string,
  needsTrust = never,
): Setting<Value | undefined> {
  return setting<Value | undefined>(about, schema, allowed, undefined, needsTrust);
}

function toggle(about: string, fallback: boolean, needsTrust?: (value: boolean) => boolean): Setting<boolean> {
  return setting(about, z.boolean(), 'true or false', fallback, needsTrust);
}

const dollars = z.number().check(z.gte(0));
const price = z.strictObject({ input: dollars, output: dollars, cached: z.optional(dollars) });

const api = z.enum(['auto', 'chat', 'responses', 'anthropic']);
const window = z.int().check(z.gte(2048));
const profile = z.partial(
  z.strictObject({
    base_url: address,
    api,
    api_key_env: variable,
    model: word,
    context_window: window,
    reasoning_effort: word,
    price,
  }),
);

const texts = z.optional(z.record(z.string(), z.string()));
const mcpServer = z.union([
  z.strictObject({
    type: z.optional(z.literal('stdio')),
    command: word,
    args: z.optional(z.array(z.string())),
    env: texts,
  }),
  z.strictObject({
    type: z.optional(z.enum(['http', 'streamable-http', 'sse'])),
    url: z.union([address, z.string().check(z.includes('${'))]),
    headers: texts,
  }),
]);
const hostList = z.array(word.check(z.refine((host) => parseHost(host) !== undefined)));
const acpAgent = z.strictObject({
  command: word,
  args: z.optional(z.array(z.string())),
  env: texts,
  state: z.optional(z.array(word.check(z.regex(/^~?\/./)))),
  hosts: z.optional(hostList),
});
const RULES = 'a list of leading words, such as ["git diff"]';

export const SETTINGS = {
  model: optional("The model; without it, the server's only one", word, "a model's name"),
  base_url: optional("The model server's address", address, ADDRESS, always),
  api_key_env: setting("The variable that holds the server's key", variable, VARIABLE, 'OPENAI_API_KEY', always),
  api: setting(
    "`chat`, `responses`, `anthropic`, or `auto`: the maker's own at OpenAI and Anthropic, else `chat`",
    api,
    'auto, chat, responses or anthropic',
    'auto',
  ),
  context_window: optional(
    "The model's window in tokens, where the server doesn't say",
    window,
    'a whole number of tokens, 2048 or more',
  ),
  reasoning_effort: optional(
    'Sent to the server only when set',
    word,
    'a word that the server knows, such as low, medium or high',
  ),
  // A price of nothing would switch `--max-cost` off.
  price: optional(
    '`{input, output, cached}` in dollars for a million tokens',
    price,
    'dollars for a million tokens, such as {"input": 3, "output": 15, "cached": 0.3}',
    always,
  ),
  profiles: setting(
    'Named sets of the settings above',
    z.record(z.string().check(z.regex(/^\S+$/)), profile),
    '{name: {base_url, api, api_key_env, model, context_window, reasoning_effort, price}}, each optional and as its own setting takes it',
    {},
    always,
  ),
  profile: optional('The profile to use', word, "a profile's name", always),
  'tasks.auto_expand': toggle('Whether rows start expanded', false),
  'tasks.max_children': setting(
    'How many tool uses show before older ones fold',
    z.int().check(z.gte(0)),
    'a whole number, 0 or more',
    3,
  ),
  'tasks.show_progress': toggle('Whether gauges show', true),
  'tasks.show_timing': toggle('Whether times show', true),
  'files.confirm': toggle('Whether writes ask first', true, whenOff),
  'files.after_edit': optional('Runs after each write, with the path in `WILK_FILE`', word, 'a shell command', always),
  'commands.auto_execute': toggle("Whether the model's commands run, or are only shown", true, whenOn),
  'commands.confirm': toggle('Whether commands ask first', true, whenOff),
  'commands.allow': setting(
    'Leading words of commands that run unasked',
    z.array(word),
    RULES,
    [],
    (rules) => rules.length > 0,
  ),
  'commands.deny': setting('Leading words of commands that the model may never run', z.array(word), RULES, []),
  'commands.timeout_s': setting(
    "Seconds until a model's command is ended",
    z.number().check(z.positive(), z.lte(2_000_000)),
    'seconds, above 0 and up to 2000000',
    600,
  ),
  // Either value loosens something: on, commands run unasked; off, they run unconfined.
  'commands.sandbox': toggle('Whether commands run confined and unasked', false, always),
  'commands.hosts': setting(
    'The hosts that commands in the sandbox may reach',
    hostList,
    'a list of hosts with no scheme or path, such as ["example.com", "*.example.com", "localhost:8080"]',
    [],
    (hosts) => hosts.length > 0,
  ),
  'commands.env': setting(
    'Variables that the sandbox passes on, though they look like secrets',
    z.array(variable),
    'a list of names of variables, such as ["NPM_TOKEN"]',
    [],
    (names) => names.length > 0,
  ),
  'commands.read': setting(
    'Files and folders that the sandbox shows, read-only',
    z.array(word),
    'a list of paths, such as ["~/datasets", "../library"]',
    [],
    (paths) => paths.length > 0,
  ),
  'plan.checks': setting(
    'Commands that must pass at the end of each task of a plan file',
    z.array(word),
    'a list of commands, such as ["npm test"]',
    [],
    (checks) => checks.length > 0,
  ),
  'proof.tests': optional(
    'Globs that name the tests, in place of the usual folders and names',
    z.array(word.check(z.refine((glob) => !globFault(glob)))),
    'a list of globs inside the project, with their brackets in pairs, such as ["qa/**"]',
  ),
  'worktree.setup': optional('Runs in each new worktree, such as `npm ci`', word, 'a shell command', always),
  'web.provider': optional(
    '`searxng`, `brave` or `tavily`, for `web_search`',
    z.enum(['searxng', 'brave', 'tavily']),
    'searxng, brave or tavily',
    always,
  ),
  'web.url': optional("The search server's address", address, ADDRESS, always),
  'web.api_key_env': optional('The variable that holds the search key', variable, VARIABLE, always),
  'rag.paths': setting(
    'What `rag_search` indexes; empty is the whole project',
    z.array(word),
    'a list of files and folders, such as ["docs"]',
    [],
    leavesProject,
  ),
  mcp_servers: setting(
    '`{name: {command, args, env}}` or `{name: {url, headers, type}}`',
    z.record(z.string(), mcpServer),
    '{name: {command, args, env}} or {name: {url, headers, type}}',
    {},
    always,
  ),
  with: optional("The [agent](other-agents.md) that works in place of Wilk's own", word, "an agent's name", always),
  review: setting(
    'Whether steps on a branch are [reviewed](review.md), or the agent or profile that reviews them',
    z.union([z.boolean(), word]),
    "true, false, or an agent's or a profile's name",
    false,
    always,
  ),
  acp_agents: setting(
    '`{name: {command, args, env, state, hosts}}`: more agents for `--with`',
    z.record(z.string().check(z.regex(/^(?!wilk$)\w[\w.-]*$/)), acpAgent),
    '{name: {command, args, env, state, hosts}}, where a name is one word and not "wilk", state is like ["~/.mine"], and hosts like ["api.example.com"]',
    {},
    always,
  ),
  'notify.command': optional('Runs when Wilk needs you and nobody is attached', word, 'a shell command', always),
  'ui.ascii': toggle('Whether the dashboard draws in ASCII alone', false),
  'ui.mouse': toggle('Whether the dashboard takes the mouse', false),
};

export type SettingKey = keyof typeof SETTINGS;
export type Settings = { [Key in SettingKey]: (typeof SETTINGS)[Key]['fallback'] };

export const SETTING_KEYS = Object.keys(SETTINGS) as SettingKey[];

export const DEFAULTS = Object.fromEntries(SETTING_KEYS.map((key) => [key, SETTINGS[key].fallback])) as Settings;

export function isSettingKey(key: string): key is SettingKey {
  return Object.hasOwn(SETTINGS, key);
}

export function needsTrust(key: SettingKey, value: unknown): boolean {
  return (SETTINGS[key] as Setting<unknown>).needsTrust(value);
}

/** What `with` calls Wilk's own agent. */
export const OWN_AGENT = 'wilk';

/** Undefined for Wilk's own. */
export function otherAgent(name: string | undefined): string | undefined {
  return name === OWN_AGENT ? undefined : name;
}
