/** What is wrong with a glob for the project's files, in words that follow it. */
export function globFault(glob: string): string | undefined {
  if (/^[/~]|(?:^|\/)\.\.(?:\/|$)/.test(glob)) return 'is not inside the project';
  const unescaped = glob.replace(/\\./g, '');
  const isOpen = ['[]', '{}', '()'].some(
    ([open = '', close = '']) => unescaped.split(open).length !== unescaped.split(close).length,
  );
  return isOpen ? 'has a bracket without its partner' : undefined;
}
