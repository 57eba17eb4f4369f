import { LIST_SESSIONS, flagsWithValues, type Choice, type Level, type Values } from './levels.ts';
import { caseOf, findPlace } from './posix.ts';

function describe(choices: Choice[]): string {
  const quoted = choices.map(({ word, about }) => `'${word}:${about.replaceAll("'", String.raw`'\''`)}'`);
  return `offers=(${quoted.join(' ')}); _describe choice offers`;
}

function offer(values: Values): string {
  if (values === 'sessions') {
    return `offers=('last:the newest in this folder' \${(f)"$(${LIST_SESSIONS} | tr '\\t' :)"}); _describe session offers`;
  }
  return typeof values === 'string' ? `_${values}` : `compadd -- ${values.join(' ')}`;
}

export function zshScript(levels: Level[]): string {
  return `#compdef wilk
# Completion of wilk for zsh, after compinit: source <(wilk completion zsh)
_wilk() {
  local -a offers
${findPlace(levels, '"${(@)words[2,CURRENT-1]}"')}
  [[ -z $flag && $PREFIX == --*=* ]] && flag=\${PREFIX%%=*} && compset -P 1 '*='
${caseOf('"$place:$flag:$count:$PREFIX"', [
  ...flagsWithValues(levels).map(({ path, word, values }) => [`'${path}:${word}:'*`, offer(values)] as const),
  ...levels.map(({ path, flags }) => [`'${path}::'*:-*`, describe(flags)] as const),
  ...levels.map(
    ({ path, commands, values }) => [`'${path}::0:'*`, commands.length ? describe(commands) : offer(values)] as const,
  ),
])}
}
if [[ $funcstack[1] == _wilk ]]; then _wilk "$@"; else compdef _wilk wilk; fi
`;
}
