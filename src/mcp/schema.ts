// A model server refuses a whole request over one schema that it dislikes, so only what all of them take is passed on.
import { isObject } from '../text/json.ts';

type Schema = Record<string, unknown>;

const MAX_DEPTH = 20;
const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];
const UNIONS = ['anyOf', 'oneOf', 'allOf'] as const;
const NUMERIC_LIMITS = /^(?:(?:min|max)(?:imum|Length|Items)|exclusiveM(?:in|ax)imum)$/;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function isKeptAsItIs(keyword: string, value: unknown): boolean {
  if (keyword === 'description' || keyword === 'format') return typeof value === 'string';
  if (keyword === 'enum') return listOf(value).length > 0;
  if (keyword === 'default') return value !== null;
  return NUMERIC_LIMITS.test(keyword) && typeof value === 'number';
}

/** Copies one tool's schema, with its references written out. */
class SchemaCopier {
  /** References that repeat could otherwise grow without bound. */
  private referencesLeft = 200;

  constructor(private readonly root: Schema) {}

  /** `path` holds the schemas around this one. One that holds itself becomes "any value" there. */
  copy(given: unknown, path: unknown[] = []): Schema {
    if (!isObject(given) || path.includes(given) || path.length > MAX_DEPTH) return {};
    const inner = (child: unknown): Schema => this.copy(child, [...path, given]);
    const schema = {
      ...inner(this.target(given.$ref)),
      ...Object.fromEntries(Object.entries(given).filter(([keyword, value]) => isKeptAsItIs(keyword, value))),
    };
    const types = [given.type].flat().filter((type) => typeof type === 'string' && TYPES.includes(type));
    if (types.length) schema.type = types.length === 1 ? types[0] : types;
    if ('const' in given) schema.enum = [given.const];
    for (const union of UNIONS) if (listOf(given[union]).length) schema[union] = listOf(given[union]).map(inner);
    if (isObject(given.properties)) {
      const entries = Object.entries(given.properties);
      schema.properties = Object.fromEntries(entries.map(([name, property]) => [name, inner(property)]));
    }
    if (listOf(given.required).length) schema.required = given.required;
    if (isObject(given.additionalProperties)) schema.additionalProperties = inner(given.additionalProperties);
    if (types.includes('array')) {
      const tuple = listOf(given.prefixItems ?? given.items);
      schema.items = tuple.length ? { anyOf: tuple.map(inner) } : inner(given.items);
    }
    return path.length ? withKnownRequired(schema) : schema;
  }

  private target(reference: unknown): unknown {
    if (typeof reference !== 'string' || !reference.startsWith('#/') || this.referencesLeft-- <= 0) return undefined;
    return reference
      .slice(2)
      .split('/')
      .reduce<unknown>((parent, name) => (isObject(parent) ? parent[name] : undefined), this.root);
  }
}

const propertiesOf = ({ properties }: Schema): Schema => (isObject(properties) ? properties : {});

function withKnownRequired({ required, ...schema }: Schema): Schema {
  const known = listOf(required).filter((name) => Object.hasOwn(propertiesOf(schema), String(name)));
  return known.length ? { ...schema, required: [...new Set(known)] } : schema;
}

/** One object with the properties of every alternative. A property that they describe differently may be any of those. */
function merged(schema: Schema): Schema {
  const branchesOf = (union: string): Schema[] => listOf(schema[union]).filter(isObject).map(merged);
  const forms = new Map<string, Map<string, unknown>>();
  for (const [name, form] of [schema, ...UNIONS.flatMap(branchesOf)].flatMap((it) => Object.entries(propertiesOf(it))))
    forms.set(name, (forms.get(name) ?? new Map<string, unknown>()).set(JSON.stringify(form), form));
  const properties = [...forms].map(([name, byText]) => {
    const all = [...byText.values()];
    return [name, all.length === 1 ? all[0] : { anyOf: all }] as const;
  });
  const required = [schema, ...branchesOf('allOf')].flatMap((branch) => listOf(branch.required));
  return withKnownRequired({ type: 'object', properties: Object.fromEntries(properties), required });
}

/** A tool's input schema as a plain object schema. It may allow more than the original: the MCP server checks each call. */
export function portableSchema(given: unknown): Schema {
  return merged(isObject(given) ? new SchemaCopier(given).copy(given) : {});
}
