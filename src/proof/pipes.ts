// `npm test | tail` exits with tail's code, which says nothing of the tests. `pipefail` is no cure: it also fails an
// honest `| head` or `| grep -q`, whose reader leaves early.
import { forEachChild, parse, type SyntaxNode } from 'unbash';

const VIEWERS = ['tail', 'head', 'tee', 'cat'];
/** Lets the command before a `head` run to its end, unless it has none, as `yes` doesn't. */
const DRAIN = 'head -c 100000000 >/dev/null';
const KILLED_BY_PIPE = 141;

interface ViewedPipeline {
  commands: readonly SyntaxNode[];
  /** The index of the last command that is no viewer. */
  judge: number;
}

const programOf = (node: SyntaxNode): string => (node.type === 'Command' && node.name?.value.split('/').at(-1)) || '';

/** What is inside a word, as in `$(ls | head -1)`, is used for its output, and so is left alone. */
function viewedPipelinesIn(node: SyntaxNode): ViewedPipeline[] {
  if (node.type === 'Command') return [];
  const found: ViewedPipeline[] = [];
  forEachChild(node, (child) => {
    if (child.type !== 'Word') found.push(...viewedPipelinesIn(child));
  });
  if (node.type !== 'Pipeline') return found;
  const judge = node.commands.findLastIndex((command) => !VIEWERS.includes(programOf(command)));
  return judge >= 0 && judge < node.commands.length - 1 ? [...found, { commands: node.commands, judge }] : found;
}

function withEdits(text: string, edits: [start: number, end: number, put: string][]): string {
  const lastFirst = edits
    .map((edit, order) => ({ edit, order }))
    .sort((a, b) => b.edit[0] - a.edit[0] || b.order - a.order);
  return lastFirst.reduce(
    (edited, { edit: [start, end, put] }) => edited.slice(0, start) + put + edited.slice(end),
    text,
  );
}

/** The same commands, but a pipeline that ends in `tail`, `head`, `tee` or `cat` exits as the command before those does. */
export function withTrueVerdict(check: string): string {
  const insert = (at: number, text: string): [number, number, string] => [at, at, text];
  const edits = viewedPipelinesIn(parse(check)).flatMap(({ commands, judge }) => {
    const heads = commands.slice(judge + 1).filter((command) => programOf(command) === 'head');
    const status = `\${PIPESTATUS[${judge}]}`;
    const code = heads.length ? `$((${status} == ${KILLED_BY_PIPE} ? 0 : ${status}))` : status;
    return [
      insert(commands[0]?.pos ?? 0, '{ '),
      ...heads.flatMap(({ pos, end }) => [insert(pos, '{ '), insert(end, `; ${DRAIN}; }`)]),
      insert(commands.at(-1)?.end ?? 0, `; (exit ${code}); }`),
    ];
  });
  return withEdits(check, edits);
}

/**
 * What becomes of a check's output. It is `cut` by a `tail` or `head`, and `used` by any other pipe, a substitution or a
 * file, where one more line of it could change the verdict.
 */
export function fateOfOutput(check: string): 'whole' | 'cut' | 'used' {
  const unquoted = (text: string): string => text.replace(/'[^']*'|"(?:[^"$`]|\$(?!\())*"/g, '');
  if (/(?<!\|)\|(?!\|)|[$<]\(|`|(?<!2)>\s*(?![&\s]|\/dev\/null)/.test(unquoted(withoutViewers(check)))) return 'used';
  return /\|&?\s*\S*(?:tail|head)\b|>\s*(?![&\s])/.test(unquoted(check)) ? 'cut' : 'whole';
}

/** The check without those ends of its pipelines. */
export function withoutViewers(check: string): string {
  const ends = viewedPipelinesIn(parse(check)).map(({ commands, judge }): [number, number, string] => [
    commands[judge]?.end ?? 0,
    commands.at(-1)?.end ?? 0,
    '',
  ]);
  return withEdits(check, ends);
}
