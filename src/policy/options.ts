import { isOption, type Word } from './word.ts';

export interface LeadingOptions {
  /** By name, without dashes. */
  given: Map<string, string>;
  rest: Word[];
  /** Every option was a known one, so `rest` surely begins where the program takes it to. */
  isSure: boolean;
}

/** Takes options off the front, as getopt does. `known` is their names, with `=` after those that take a value. */
export function leadingOptions(words: Word[], known: string): LeadingOptions {
  const names = known.split(' ');
  const given = new Map<string, string>();
  let next = 0;
  let isSure = true;
  const take = (): string => {
    const word = words[next++];
    isSure &&= word?.kind === 'literal';
    return word?.text ?? '';
  };
  const note = (name: string, attached: string): boolean => {
    const takesValue = names.includes(`${name}=`);
    isSure &&= takesValue || names.includes(name);
    given.set(name, takesValue ? attached || take() : '');
    return takesValue;
  };

  while (words[next] && isOption(words[next] as Word)) {
    const option = take();
    if (option === '--') break;
    const [, long, value = ''] = /^--([^=]*)=?([^]*)$/.exec(option) ?? [];
    if (long !== undefined) note(long, value);
    else for (let at = 1; at < option.length; at++) if (note(option.charAt(at), option.slice(at + 1))) break;
  }
  return { given, rest: words.slice(next), isSure };
}
