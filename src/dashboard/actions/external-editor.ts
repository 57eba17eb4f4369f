import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Controls } from '../controls.ts';

/** `$EDITOR` is the user's own shell text, such as `code --wait`. The file's name is a separate argument. */
async function runEditor({ screen }: Controls, file: string): Promise<boolean> {
  const { execa } = await import('execa');
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  let hasFailed = false;
  await screen.loop.terminal.lend(async () => {
    hasFailed = (await execa('sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit', reject: false })).failed;
  });
  if (hasFailed) screen.flash = `"${editor}" failed. Set $EDITOR to your editor.`;
  return !hasFailed;
}

async function editDraft(controls: Controls): Promise<void> {
  const buffer = controls.screen.dialogs.current?.buffer ?? controls.composer.buffer;
  const folder = await mkdtemp(join(tmpdir(), 'wilk-draft-'));
  const file = join(folder, 'message.md');
  try {
    await writeFile(file, buffer.text);
    if (!(await runEditor(controls, file))) return;
    const text = new TextDecoder().decode(await readFile(file));
    buffer.set(text.replaceAll('\r\n', '\n').trimEnd());
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** The selected row's file if the input is empty and it has one; otherwise the draft. */
export async function openInEditor(controls: Controls): Promise<void> {
  const { screen, composer, isLocal } = controls;
  const file = composer.isEmpty && !screen.dialogs.current ? screen.panes.focused.selected?.file : undefined;
  if (file === undefined) await editDraft(controls);
  else if (isLocal) await runEditor(controls, resolve(screen.view.state.cwd, file));
  else screen.flash = `${file} is on the other machine.`;
  screen.loop.drawNow();
}
