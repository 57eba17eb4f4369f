import { LIST_SESSIONS, flagsWithValues, type Suggestion, type CommandSpec, type Values } from './specs.ts';

type Branch = [pattern: string, action: string];

function caseOf(subject: string, branches: Branch[]): string {
  return `  case ${subject} in\n${branches.map(([pattern, action]) => `    ${pattern}) ${action} ;;\n`).join('')}  esac`;
}

/**
 * For bash and zsh: reads the words before the cursor, and sets `place` (the command), `flag` (one that still needs its
 * value) and `count` (the arguments so far).
 */
function locateCursor(specs: CommandSpec[], words: string): string {
  const commands = specs.slice(1).map(({ path }) => `'0:${path}'`);
  const flags = flagsWithValues(specs).map(({ path, word }) => `*':${path} ${word}'`);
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

/** Offers a flag's values, the flags, or what comes first after a command, by what `locateCursor` found. */
function offerCases(
  specs: CommandSpec[],
  typed: string,
  offer: (values: Values) => string,
  list: (choices: Suggestion[]) => string,
): string {
  return caseOf(`"$place:$flag:$count:${typed}"`, [
    ...flagsWithValues(specs).map(({ path, word, values }): Branch => [`'${path}:${word}:'*`, offer(values)]),
    ...specs.map(({ path, flags }): Branch => [`'${path}::'*:-*`, list(flags)]),
    ...specs.map(({ path, commands, values }): Branch => [
      `'${path}::0:'*`,
      commands.length ? list(commands) : offer(values),
    ]),
  ]);
}

function bashOffer(values: Values): string {
  if (values === 'sessions') return `offers="last $(${LIST_SESSIONS} | cut -f 1)"`;
  if (values === 'hosts') return 'offers=$(compgen -A hostname)';
  // With nothing offered, `-o default` has readline complete file names, which it quotes rightly.
  return values === 'files' ? 'return' : `offers='${values.join(' ')}'`;
}

export function bashScript(specs: CommandSpec[]): string {
  const words = (choices: Suggestion[]): string => bashOffer(choices.map(({ word }) => word));
  return `# Completion of wilk for bash: eval "$(wilk completion bash)"
_wilk() {
  local typed=\${COMP_WORDS[COMP_CWORD]} offers=
  [[ $typed == = ]] && typed=
${locateCursor(specs, '"${COMP_WORDS[@]:1:COMP_CWORD-1}"')}
  COMPREPLY=()
${offerCases(specs, '$typed', bashOffer, words)}
  compopt +o default 2>/dev/null
  COMPREPLY=($(compgen -W "$offers" -- "$typed"))
}
complete -o default -F _wilk wilk
`;
}

function describe(choices: Suggestion[]): string {
  const quoted = choices.map(({ word, about }) => `'${word}:${about.replaceAll("'", String.raw`'\''`)}'`);
  return `offers=(${quoted.join(' ')}); _describe choice offers`;
}

function zshOffer(values: Values): string {
  if (values === 'sessions') {
    return `offers=('last:the newest in this folder' \${(f)"$(${LIST_SESSIONS} | tr '\\t' :)"}); _describe session offers`;
  }
  return typeof values === 'string' ? `_${values}` : `compadd -- ${values.join(' ')}`;
}

export function zshScript(specs: CommandSpec[]): string {
  return `#compdef wilk
# Completion of wilk for zsh, after compinit: source <(wilk completion zsh)
_wilk() {
  local -a offers
${locateCursor(specs, '"${(@)words[2,CURRENT-1]}"')}
  [[ -z $flag && $PREFIX == --*=* ]] && flag=\${PREFIX%%=*} && compset -P 1 '*='
${offerCases(specs, '$PREFIX', zshOffer, describe)}
}
if [[ $funcstack[1] == _wilk ]]; then _wilk "$@"; else compdef _wilk wilk; fi
`;
}
