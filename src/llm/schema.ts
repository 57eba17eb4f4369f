import * as z from 'zod';
import type { Fields } from './fields.ts';

/** Arguments are checked here anyway, and a model needs none of these to get them right. */
const NEEDLESS = [
  'pattern',
  'minLength',
  'maxLength',
  'minItems',
  'minimum',
  'exclusiveMinimum',
  'maximum',
  'propertyNames',
];

/** A tool's arguments as JSON Schema, in as few tokens as will do. */
export function leanSchema(schema: z.ZodType): Fields {
  const { $schema: _dialect, ...lean } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override({ jsonSchema }) {
      for (const keyword of NEEDLESS) delete jsonSchema[keyword];
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return lean;
}
