export type CommandKind = 'run' | 'check';

export interface CommandLine {
  kind: CommandKind;
  /** Empty if it is to come from a fence. */
  command: string;
  /** Written so that it can't be a sentence that happens to start with "Check:". */
  isExplicit: boolean;
}

const LABEL = /^(\*{0,2}|_{0,2}|`)(run|check)(?:\1\s*[:：]|\s*[:：]\1)\s*(.*)$/is;
const CODE_SPAN = /^(`+)(?!`)(.*?[^`])\1(?!`)/s;
const BOLD_LINE = /^(\*\*|__)(.+)\1$/s;
const JOINT = /^(?:\s*(&&|\|\|?)|[,;]?(?:\s+(?:and|then))*)\s*(?=`)/i;

/** What is in backticks at the start. In "`a` and `b`" both must pass; other words after it are a remark. */
function quotedCommand(text: string): string | undefined {
  let command: string | undefined;
  let [rest, operator] = [text, ''];
  for (let span = CODE_SPAN.exec(rest); span; span = CODE_SPAN.exec(rest)) {
    command = `${command ?? ''}${operator}${span[2]?.trim()}`;
    const after = rest.slice(span[0].length);
    const joint = JOINT.exec(after);
    if (!joint) break;
    [rest, operator] = [after.slice(joint[0].length), ` ${joint[1] ?? '&&'} `];
  }
  return command;
}

/** Reads `run: …` or `check: …`, in any letter case, bold or in backticks. */
export function commandLineOf(text: string): CommandLine | undefined {
  const whole = CODE_SPAN.exec(text)?.[2]?.trim();
  const [, , label, value = ''] = LABEL.exec(text) ?? LABEL.exec(whole ?? BOLD_LINE.exec(text)?.[2] ?? '') ?? [];
  if (label === undefined) return undefined;
  const kind = label.toLowerCase() as CommandKind;
  const quoted = quotedCommand(value);
  return { kind, command: (quoted ?? value).trim(), isExplicit: label === kind || (quoted ?? whole) !== undefined };
}

/** Whether the shell would read on in the next line. */
export function goesOn(command: string): boolean {
  return /(?:\\|&&|\|)$/.test(command);
}

/** One command that succeeds only if all of these do. */
export function joinCommands(commands: readonly string[]): string | null {
  const given = commands.filter(Boolean);
  if (given.length < 2) return given[0] ?? null;
  return given.map((command) => (/[;#\n]|\|\||&$/.test(command) ? `{ ${command}\n}` : command)).join(' && ');
}
