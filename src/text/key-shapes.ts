import { mapStrings } from './json.ts';
import { sanitise } from './sanitise.ts';

const KEY_SHAPES = new RegExp(
  [
    /\b(?:sk|tvly|glpat|xox[abprs])-(?=[\w-]{0,200}\d)[\w-]{20,}/,
    /\b(?:gh[opsur]|github_pat|[rs]k_live|hf|npm|gsk)_(?=\w{0,200}\d)\w{24,}/,
    /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
    /\bAIza[\w-]{35}/,
    /\beyJ[\w-]{10,500}\.eyJ[\w-]{10,}\.[\w-]{10,}/,
    /(?<=\bBearer )[\w.~+/=-]{20,}/,
    /(?<=:\/\/[^\s/:@]{1,100}:)[^\s/@]{1,200}(?=@)/,
    /-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[^]{0,10000}?-----END [A-Z ]*PRIVATE KEY-----|[\w\s+/=]*)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** For text that leaves the machine: hides what has the shape of a well-known key, and passwords in addresses. */
export function maskKeyShapes(text: string): string {
  return text.replace(KEY_SHAPES, '[secret hidden]');
}

/** Colour codes, such as grep's, can split a key. So a text with a key in it loses its colours. */
function masked(text: string): string {
  const plain = sanitise(text);
  const hidden = maskKeyShapes(plain);
  return hidden === plain ? text : hidden;
}

function holdsKey(value: unknown): boolean {
  if (typeof value === 'string') return masked(value) !== value;
  return typeof value === 'object' && value !== null && Object.values(value).some(holdsKey);
}

/** A JSON value with its keys hidden. Few hold any, and looking is several times faster than copying. */
export function withoutKeys<Value>(value: Value): Value {
  return holdsKey(value) ? mapStrings(value, masked) : value;
}
