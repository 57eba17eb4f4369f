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

/** Reads `run: …` or `check: …`, in any letter case, bold or in backticks. */
export function commandLineOf(text: string): CommandLine | undefined {
  const whole = CODE_SPAN.exec(text)?.[2]?.trim();
  const [, , label, value = ''] = LABEL.exec(text) ?? LABEL.exec(whole ?? '') ?? [];
  if (label === undefined) return undefined;
  const kind = label.toLowerCase() as CommandKind;
  const quoted = CODE_SPAN.exec(value)?.[2];
  return { kind, command: (quoted ?? value).trim(), isExplicit: label === kind || (quoted ?? whole) !== undefined };
}

/** One command that succeeds only if all of these do. */
export function joinCommands(commands: readonly string[]): string | null {
  const given = commands.filter(Boolean);
  if (given.length < 2) return given[0] ?? null;
  return given.map((command) => (/[;#\n]|\|\||&$/.test(command) ? `{ ${command}\n}` : command)).join(' && ');
}
