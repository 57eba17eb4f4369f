import { flagsWithValues, type Level } from './levels.ts';

export function caseOf(subject: string, branches: (readonly [pattern: string, action: string])[]): string {
  return [
    `  case ${subject} in`,
    ...branches.map(([pattern, action]) => `    ${pattern}) ${action} ;;`),
    '  esac',
  ].join('\n');
}

/**
 * For bash and zsh: reads the words before the cursor, and sets `place` (the command), `flag` (one that still needs its
 * value) and `count` (the arguments so far).
 */
export function findPlace(levels: Level[], words: string): string {
  const commands = levels.slice(1).map(({ path }) => `'0:${path}'`);
  const flags = flagsWithValues(levels).map(({ path, word }) => `*':${path} ${word}'`);
  const step = caseOf('"$count:$place $word"', [
    [commands.join('|'), 'place="$place $word"'],
    [flags.join('|'), 'flag=$word'],
    ['*":$place -"*', ':'],
    ['*', 'count=$((count + 1))'],
  ]);
  return `  local place=wilk flag= count=0 word
  for word in ${words}; do
    if [[ -n $flag ]]; then
      [[ $word == '=' ]] || flag=
      continue
    fi
${step.replace(/^/gm, '  ')}
  done`;
}
