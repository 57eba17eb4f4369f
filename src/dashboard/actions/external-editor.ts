import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Controls } from '../controls.ts';

async function runEditor({ screen }: Controls, file: string): Promise<boolean> {
  const { editFile } = await import('../../client/editor.ts');
  let failure: string | undefined;
  await screen.loop.terminal.lend(async () => (failure = await editFile(file)));
  if (failure) screen.flash = failure;
  return failure === undefined;
}

/** Opens a drafted plan in the editor. False if its file is on another machine. */
export async function editPlan(controls: Controls, file: string): Promise<boolean> {
  if (controls.isLocal) await runEditor(controls, file);
  else controls.screen.flash = `${file} is on the other machine.`;
  return controls.isLocal;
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
