// Models bring habits from other agents' tools. Where the meaning is plain, a call is taken as meant, which saves a request.
import { isObject, parseJson } from '../text/json.ts';
import { quoteWord } from '../text/shell.ts';
import type { WrittenCall } from './use-lines.ts';

type Fields = Record<string, unknown>;

/** Other agents' names for our arguments, in lower case and without `_`. Each counts only where the tool has the argument. */
const OTHER_NAMES: Record<string, string> = {
  path: 'filepath file filename targetfile absolutepath relativepath directory dir dirpath folder',
  content: 'contents text filetext filecontent',
  old_text: 'oldstring oldstr old search find',
  new_text: 'newstring newstr new replace replacement',
  offset: 'startline linestart start',
  limit: 'maxlines numlines lines',
  pattern: 'regex query',
  glob: 'include filepattern globpattern includepattern',
  context: 'contextlines -c',
  command: 'cmd script',
  workdir: 'cwd workingdirectory workingdir directory dir dirpath',
  timeout_s: 'timeoutseconds timeoutsec',
  background: 'runinbackground isbackground',
  tty: 'pty interactive',
  id: 'jobid job sessionid shellid',
  input: 'patch patchtext diff chars keys text stdin',
  query: 'q searchterm',
};

/** A `timeout` this large is in milliseconds. */
const LEAST_MILLISECONDS = 1000;

const bare = (name: string): string => name.toLowerCase().replaceAll('_', '');

function nameMeant(key: string, properties: Fields): string {
  if (Object.hasOwn(properties, key)) return key;
  const fits = (name: string): boolean => [bare(name), ...(OTHER_NAMES[name]?.split(' ') ?? [])].includes(bare(key));
  return Object.keys(properties).find(fits) ?? key;
}

/** Arguments that say the same as one of ours in other terms. */
function converted(given: Fields, properties: Fields): Fields {
  const args = { ...given };
  const take = (ours: string, ...theirs: string[]): [name: string, value: unknown] | [] => {
    const name = ours in properties && Object.keys(args).find((key) => theirs.includes(bare(key)));
    if (!name || (ours !== 'pattern' && ours in args)) return [];
    const value = args[name];
    delete args[name];
    return [name, value];
  };
  const [timeoutName, timeout] = take('timeout_s', 'timeout', 'timeoutms');
  if (timeoutName) {
    const isMilliseconds = bare(timeoutName) === 'timeoutms' || Number(timeout) >= LEAST_MILLISECONDS;
    args.timeout_s = isMilliseconds ? Math.ceil(Number(timeout) / 1000) : timeout;
  }
  if ('timeout_s' in properties && args.timeout_s === 0) delete args.timeout_s;
  const [hasEnd, lastLine] = take('limit', 'endline', 'lineend');
  if (hasEnd) args.limit = Number(lastLine) - Number(args.offset || 1) + 1;
  const [, ignoresCase] = take('pattern', '-i', 'ignorecase', 'caseinsensitive');
  if (String(ignoresCase) === 'true' && typeof args.pattern === 'string') args.pattern = `(?i)${args.pattern}`;
  if ('command' in properties && Array.isArray(args.command)) args.command = commandOf(args.command.map(String));
  return args;
}

function commandOf(words: string[]): string {
  const [, script] = /^(?:ba|z)?sh\0-l?c\0([^\0]*)$/.exec(words.join('\0')) ?? [];
  return script ?? (words.length === 1 ? words.join('') : words.map(quoteWord).join(' '));
}

function renamed(given: Fields, properties: Fields): Fields {
  const args: Fields = {};
  for (const [key, value] of Object.entries(given)) {
    const name = nameMeant(key, properties);
    // With both names given, there is no telling which is meant, and the odd one is reported.
    Object.defineProperty(args, name in given || name in args ? key : name, { value, enumerable: true });
  }
  return converted(args, properties);
}

/** `value` with the types that its JSON Schema wants, where it was sent as text. With `renames`, under our names too. */
export function asMeant(value: unknown, schema: unknown, renames: boolean): unknown {
  if (!isObject(schema)) return value;
  const { type, items, properties } = schema;
  if (typeof value === 'string' && typeof type === 'string' && type !== 'string') {
    const parsed = parseJson(type === 'boolean' ? value.toLowerCase() : value);
    const kind = Array.isArray(parsed) ? 'array' : typeof parsed;
    return parsed !== null && kind === type.replace('integer', 'number') ? asMeant(parsed, schema, renames) : value;
  }
  if (Array.isArray(value)) return value.map((item) => asMeant(item, items, renames));
  if (!isObject(value) || !isObject(properties)) return value;
  const fields = Object.entries(renames ? renamed(value, properties) : value);
  return Object.fromEntries(fields.map(([name, field]) => [name, asMeant(field, properties[name], renames)]));
}

const PATCH_IN_SHELL = /^apply_?patch\s+<<-?\s*(['"]?)(\w+)\1\n([^]*\n)\2\s*$/;

/** OpenAI's models also send a patch bare, or through the shell, where no such program exists. */
export function withPatchAsMeant(call: WrittenCall): WrittenCall {
  if (!call.arguments.includes('*** Begin Patch')) return call;
  const given = parseJson(call.arguments) ?? call.arguments;
  const command = call.name === 'shell_exec' && isObject(given) && Object.keys(given).length === 1 && given.command;
  const input = call.name === 'apply_patch' ? given : typeof command === 'string' && PATCH_IN_SHELL.exec(command)?.[3];
  return typeof input === 'string' && !input.startsWith('{')
    ? { name: 'apply_patch', arguments: JSON.stringify({ input }) }
    : call;
}
