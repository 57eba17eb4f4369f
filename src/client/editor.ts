import { execa, type Options } from 'execa';

/** Opens a file in the user's editor, and resolves once that has closed. Gives a message if it failed. */
export async function editFile(file: string, stdio: Options['stdio'] = 'inherit'): Promise<string | undefined> {
  // `$EDITOR` is the user's own shell text, such as `code --wait`. The file's name is a separate argument.
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const { failed } = await execa('sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio, reject: false });
  return failed ? `"${editor}" failed. Set $EDITOR to your editor.` : undefined;
}
