/** Backticks that can enclose a text in Markdown: more than any run of them in it. */
export function backticksAround(text: string, fewest: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), fewest));
}
