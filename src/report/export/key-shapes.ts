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
