import { LIST_SESSIONS, flagsWithValues, type CommandSpec, type Values } from './specs.ts';

const quote = (text: string): string => `'${text.replace(/['\\]/g, String.raw`\$&`)}'`;

function offer(values: Values): string {
  if (values === 'files') return '-F';
  if (values === 'sessions') return "-f -a 'last (__wilk_sessions)'";
  return `-f -a ${quote(values === 'hosts' ? '(__fish_print_hostnames)' : values.join(' '))}`;
}

function rulesOf({ path, commands, flags, values }: CommandSpec): string[] {
  const [anywhere, first] = ['*', '0'].map((count) => `complete -c wilk -n "__wilk_at '${count}:${path}'"`);
  return [
    ...commands.map(({ word, about }) => `${first} -a ${word} -d ${quote(about)}`),
    ...(values.length ? [`${first} ${offer(values)}`] : []),
    ...flags.map(
      (flag) =>
        `${anywhere} -l ${flag.word.slice(2)} -d ${quote(flag.about)}${flag.values ? ` -r ${offer(flag.values)}` : ''}`,
    ),
  ];
}

export function fishScript(specs: CommandSpec[]): string {
  return `# Completion of wilk for fish: wilk completion fish | source
function __wilk_sessions
  ${LIST_SESSIONS}
end

# Matches a pattern against "<arguments so far>:<command>".
function __wilk_at
  set -l place wilk
  set -l count 0
  set -l flag ''
  for word in (commandline -opc)[2..]
    if test -n "$flag"
      set flag ''
    else if test $count = 0; and contains -- "$place $word" ${specs.map(({ path }) => quote(path)).join(' ')}
      set place "$place $word"
    else if contains -- "$place $word" ${flagsWithValues(specs)
      .map(({ path, word }) => quote(`${path} ${word}`))
      .join(' ')}
      set flag $word
    else if not string match -q -- '-*' $word
      set count (math $count + 1)
    end
  end
  string match -q -- $argv[1] "$count:$place"
end

complete -c wilk -f
${specs.flatMap(rulesOf).join('\n')}
`;
}
