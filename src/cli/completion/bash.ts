import { LIST_SESSIONS, flagsWithValues, type Level, type Values } from './levels.ts';
import { caseOf, findPlace } from './posix.ts';

function offer(values: Values): string {
  if (values === 'sessions') return `offers="last $(${LIST_SESSIONS} | cut -f 1)"`;
  if (values === 'hosts') return 'offers=$(compgen -A hostname)';
  // With nothing offered, `-o default` has readline complete file names, which it quotes rightly.
  return values === 'files' ? 'return' : `offers='${values.join(' ')}'`;
}

export function bashScript(levels: Level[]): string {
  const words = (choices: { word: string }[]): string[] => choices.map(({ word }) => word);
  return `# Completion of wilk for bash: source <(wilk completion bash)
_wilk() {
  local typed=\${COMP_WORDS[COMP_CWORD]} offers=
  [[ $typed == = ]] && typed=
${findPlace(levels, '"${COMP_WORDS[@]:1:COMP_CWORD-1}"')}
  COMPREPLY=()
${caseOf('"$place:$flag:$count:$typed"', [
  ...flagsWithValues(levels).map(({ path, word, values }) => [`'${path}:${word}:'*`, offer(values)] as const),
  ...levels.map(({ path, flags }) => [`'${path}::'*:-*`, offer(words(flags))] as const),
  ...levels.map(
    ({ path, commands, values }) => [`'${path}::0:'*`, offer(commands.length ? words(commands) : values)] as const,
  ),
])}
  compopt +o default 2>/dev/null
  COMPREPLY=($(compgen -W "$offers" -- "$typed"))
}
complete -o default -F _wilk wilk
`;
}
