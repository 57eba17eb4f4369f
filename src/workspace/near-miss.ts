const LONGEST_QUOTE = 2000;

export const lineAt = (text: string, place: number): number => text.slice(0, place).split('\n').length;

const squeezed = (text: string): string => text.replace(/\s+/g, '');

/** Where `text` has its character of this number, counting only those that are not white space. */
function placeOfVisible(text: string, number: number): number {
  const visible = /\S/g;
  for (let seen = 0; seen <= number; seen++) visible.test(text);
  return visible.lastIndex - 1;
}

function otherwiseSpaced(text: string, find: string): string | undefined {
  const wanted = squeezed(find);
  const first = wanted ? squeezed(text).indexOf(wanted) : -1;
  if (first < 0) return undefined;
  const [start, last] = [placeOfVisible(text, first), placeOfVisible(text, first + wanted.length - 1)];
  const indent = /[ \t]*$/.exec(text.slice(Math.max(0, start - 200), start))?.[0] ?? '';
  const written = JSON.stringify(indent + text.slice(start, last + 1));
  const remedy = written.length > LONGEST_QUOTE ? 'copy its tabs, spaces and line breaks exactly.' : written;
  return `Line ${lineAt(text, start)} has it with other white space: ${remedy}`;
}

function partlyThere(text: string, find: string): string | undefined {
  const lines = find.split('\n');
  const beginning = (count: number): string => `${lines.slice(0, count).join('\n')}\n`;
  let fitting = 0;
  for (let tooMany = lines.length; tooMany - fitting > 1;) {
    const middle = (fitting + tooMany) >> 1;
    if (text.includes(beginning(middle))) fitting = middle;
    else tooMany = middle;
  }
  if (!beginning(fitting).trim()) return undefined;
  const line = lineAt(text, text.indexOf(beginning(fitting)));
  return `It begins at line ${line}, but differs from the file at line ${line + fitting}. Read that again.`;
}

/** Why `find` is not in `text`. It quotes nothing but what `find` holds, since the file may be a secret. */
export function whyAbsent(text: string, find: string): string {
  if (/^\d+\t/.test(find)) return 'Leave out the line numbers that file_read adds.';
  return otherwiseSpaced(text, find) ?? partlyThere(text, find) ?? 'Read the file, and copy the text exactly.';
}
