// Lines of the form `key: value`, which say something about the step above them.
const KEYS =
  'run|check[ -]once|check[ -]only|check|after|changes|model|with|manual|verify|verification|test|validation|acceptance|expected';
const LABEL = new RegExp(`^(\\*{0,2}|_{0,2}|\`)(${KEYS})(?:\\1\\s*[:：]|\\s*[:：]\\1)\\s*(.*)$`, 'is');
const CODE_SPAN = /^(`+)(?!`)(.*?[^`])\1(?!`)/s;
const BOLD_LINE = /^(\*\*|__)(.+)\1$/s;
const JOINT = /^(?:\s*(&&|\|\|?)|[,;]?(?:\s+(?:and|then))*)\s*(?=`)/i;

export interface Label {
  /** In lower case. */
  key: string;
  value: string;
  /** Written so that it can't be a sentence that happens to start with "Check:". */
  isExplicit: boolean;
  isLowerCase: boolean;
}

/** Reads a known key in any letter case, bold or in backticks. */
export function readLabel(text: string): Label | undefined {
  const whole = CODE_SPAN.exec(text)?.[2]?.trim();
  const [, , written, value = ''] = LABEL.exec(text) ?? LABEL.exec(whole ?? BOLD_LINE.exec(text)?.[2] ?? '') ?? [];
  if (written === undefined) return undefined;
  const isLowerCase = written === written.toLowerCase();
  const isExplicit = isLowerCase || whole !== undefined || CODE_SPAN.test(value);
  return { key: written.toLowerCase().replace('-', ' '), value: value.trim(), isExplicit, isLowerCase };
}

export function isCommandLabel({ key }: Label): boolean {
  return key === 'run' || key.startsWith('check');
}

/** What is in backticks at the start. In "`a` and `b`" both must pass; other words after it are a remark. */
export function quotedCommand(text: string): { command: string; remark: string } | undefined {
  let [command, rest, operator] = ['', text, ''];
  for (let span = CODE_SPAN.exec(rest); span; span = CODE_SPAN.exec(rest)) {
    command += `${operator}${span[2]?.trim()}`;
    const remark = rest.slice(span[0].length);
    const joint = JOINT.exec(remark);
    rest = remark.slice(joint?.[0].length);
    if (!joint || !CODE_SPAN.test(rest)) {
      const goesOn = /^\s*(?:&&|\|)/.test(remark);
      return goesOn ? { command: `${command} ${remark.trim()}`, remark: '' } : { command, remark: remark.trim() };
    }
    operator = ` ${joint[1] ?? '&&'} `;
  }
  return undefined;
}
