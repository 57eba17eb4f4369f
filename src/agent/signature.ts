import { leanSchema } from '../llm/schema.ts';
import type { Tool } from '../tools/tool.ts';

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
