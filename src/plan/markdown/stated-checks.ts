// Commands that a sentence names as its check. A wrong guess fails a step that is right, so what is unclear stays a note.
import { withoutPrompt } from './shell.ts';

const LONGEST_SENTENCE = 4000;
const PROGRAM = /^(?:[!([{] ?|[A-Z_]+=\S* +)*[a-z./$~][\w./+$~-]*(?: |$)/;
const PASSES =
  /^[\s:,—–-]*(?:(?:all )?tests |should |must |still )?(?:pass(?:es)?|succeeds?|exits? (?:with )?0)(?: cleanly| with(?:out| no) \w+)?(?: \([^`]*\))?\.?$/;
const FIRST_SPAN = /^(?:Run:? )?`([^`]+)`(.*)$/;
const LAST_SPAN = /^(.*)`([^`]+)`\.?$/;
/** Only these are taken for a command with no backticks around it. */
const USUAL_PROGRAM =
  /^(?:\.\/\S+|p?npm|npx|yarn|bunx?|node|deno|tsc|python3?|pytest|uv|poetry|ruff|mypy|cargo|go|make|mvn|gradle|dotnet|mix|bundle|(?:ba)?sh|cd|test|grep)(?: |$)/;
const PROSE =
  /[^\p{ASCII}]|, |\w\.$| - | \(| (?:and|or|the|to|is|are|has|for|with|without|should|pass|passes|fails|succeeds|returns|shows|prints|outputs|exits|exists?|works|runs|starts|compiles|completes|builds|contains|confirms|finds|produces|creates)(?: |$)/u;

/** A path alone, unless it is written as one runs a script. */
export function namesFile(text: string): boolean {
  return !/\s/.test(text) && /[/.]/.test(text) && !/^\.\/(?:[^.]*[^./]|.*\.sh)$/.test(text);
}

export function isLikeCommand(text: string): boolean {
  return PROGRAM.test(text) && !namesFile(text) && (/[ /]/.test(text) || /^[a-z][a-z\d-]*$/.test(text));
}

/** As in "`make test` passes". */
export function commandThatPasses(text: string): string | undefined {
  const [, span = '', rest = ''] = FIRST_SPAN.exec(text) ?? [];
  const command = withoutPrompt(span.trim());
  return PASSES.test(rest) && isLikeCommand(command) ? command : undefined;
}

/** As in "The tests pass: `make test`". One word may be a name, unless it stands after a colon or alone. */
export function commandAtEnd(text: string): string | undefined {
  if (text.length > LONGEST_SENTENCE) return undefined;
  const [, before = '', span = ''] = LAST_SPAN.exec(text.replace(/(?<=`) \([^`()]*\)\.?$/, '')) ?? [];
  const command = withoutPrompt(span.trim());
  if (!isLikeCommand(command) || !(/[ /]/.test(command) || /(?:^|:\W*)$/.test(before))) return undefined;
  const [joined, earlier = ''] = /^(.*`)(?:,| and| then| &&|, and) $/.exec(before) ?? [];
  const first = joined && commandAtEnd(earlier);
  return first ? `${first} && ${command}` : command;
}

/** As in "npm test", or "npm test passes", but not "npm start shows the page". */
export function bareCommand(text: string): string | undefined {
  const command = text.replace(/ (?:passes|succeeds)(?: with(?:out| no) \w+)?\.?$/, '');
  return USUAL_PROGRAM.test(command) && !PROSE.test(command.replace(/"[^"]*"|'[^']*'/g, '""')) ? command : undefined;
}
