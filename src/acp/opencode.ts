// opencode has no mode in which it asks, only rules. Those from the environment override the user's own, so Wilk reads
// the user's first, and passes the same rules on with "ask" for every "allow".
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { parse } from 'jsonc-parser/lib/esm/main.js';
import type { Launch } from '../exec/host.ts';
import { isObject, parseJson } from '../text/json.ts';

const TOOLS = ['bash', 'edit', 'webfetch'];
const READ_MS = 60_000;

const tightened = (rule: unknown): string => (rule === 'deny' ? 'deny' : 'ask');

/** The last pattern that matches decides, so their order is kept. */
function patternsOf(rule: unknown): Record<string, string> {
  if (rule === undefined) return {};
  const patterns = Object.entries(isObject(rule) ? rule : { '*': rule });
  return Object.fromEntries(patterns.map(([pattern, action]) => [pattern, tightened(action)]));
}

/** The variables that make opencode ask, given its `permission` setting and its configuration from the environment. */
export function askingVariables(permission: unknown, content: unknown): Record<string, string> {
  const own = isObject(permission) ? permission : { '*': permission };
  const rules = TOOLS.map((tool) => {
    const patterns = patternsOf(own[tool]);
    return [tool, '*' in patterns ? patterns : { '*': 'ask', ...patternsOf(own['*']), ...patterns }];
  });
  // Its settings are merged key by key, which would put a new "*" last. A plain word in between starts each list afresh.
  const resets = Object.fromEntries(TOOLS.map((tool) => [tool, 'deny']));
  return {
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...(isObject(content) && content), permission: { ...own, ...resets } }),
    // It hangs when a sub-agent of its own must ask.
    OPENCODE_PERMISSION: JSON.stringify({ ...Object.fromEntries(rules), task: 'deny' }),
  };
}

/** Undefined if the user's rules can't be read, since any that Wilk gave might then loosen them. */
export async function opencodeVariables(
  program: string,
  { argv, cwd, env }: Pick<Launch, 'argv' | 'cwd' | 'env'>,
  signal: AbortSignal,
): Promise<Record<string, string> | undefined> {
  const [file, ...args] = [...argv, program, 'debug', 'config'];
  const reading = promisify(execFile)(file, args, { cwd, env, signal, timeout: READ_MS });
  reading.child.stdin?.end();
  const config = await reading.then(
    ({ stdout }) => parseJson(stdout),
    () => undefined,
  );
  return isObject(config) ? askingVariables(config.permission, parse(env.OPENCODE_CONFIG_CONTENT ?? '')) : undefined;
}
