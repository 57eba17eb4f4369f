import { parse, printParseErrorCode, visit, type ParseError } from 'jsonc-parser/lib/esm/main.js';
import { UsageError } from '../text/errors.ts';
import { isObject } from '../text/json.ts';

/** JSON lets the last one win, which would silently drop a first `"commands"` and its deny rules. */
function refuseRepeats(file: string, text: string): void {
  const seen = new Set<string>();
  visit(text, {
    onObjectProperty(name, _offset, _length, line, _column, parents) {
      const key = [...parents(), name].join('.');
      if (seen.has(key))
        throw new UsageError(`${file} has "${key}" twice, the second at line ${line + 1}. Make the two one.`);
      seen.add(key);
    },
  });
}

function syntaxError(file: string, text: string, { error, offset }: ParseError): UsageError {
  const lines = text.slice(0, offset).split('\n');
  const fault = printParseErrorCode(error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  return new UsageError(`${file} is not valid JSON: ${fault} at ${place}. Correct it there.`);
}

/** Parses JSON as people keep it: with comments, trailing commas or a byte order mark. Empty is `{}`. */
export function parseSettingsText(file: string, saved: string): Record<string, unknown> {
  const text = saved.replace(/^\ufeff/, '');
  if (text.includes('\0')) throw new UsageError(`${file} is not UTF-8 text. Save it as UTF-8.`);
  const errors: ParseError[] = [];
  const content: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw syntaxError(file, text, errors[0]);
  if (content === undefined) return {};
  if (!isObject(content)) throw new UsageError(`${file} must hold a JSON object, such as {"model": "name"}.`);
  refuseRepeats(file, text);
  return content;
}
