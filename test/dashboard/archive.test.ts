import fc from 'fast-check';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SpillFile } from '../../src/client/spill-file.ts';
import { dashboard } from '../support/dashboard.ts';
import { KEYS, ctrl } from '../support/emulator.ts';
import { scratchFolder } from '../support/scratch.ts';

function temporaryFolderIs(folder: string) {
  vi.stubEnv('TMPDIR', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  return folder;
}

test('a spill file gives back texts of any size, at any time, and leaves no file to be found', () => {
  const folder = temporaryFolderIs(scratchFolder());
  const text = fc
    .tuple(fc.string({ unit: 'grapheme', maxLength: 4 }), fc.constantFrom(1, 50, 20_000, 90_000))
    .map(([piece, times]) => piece.repeat(times));
  const holds = (texts: string[]) => {
    const spill = new SpillFile();
    const offsets = texts.map((each) => {
      const offset = spill.put(each)!;
      expect(spill.get(offset) === each).toBe(true);
      return offset;
    });
    expect(offsets.every((offset, index) => spill.get(offset) === texts[index])).toBe(true);
  };
  fc.assert(fc.property(fc.array(text, { maxLength: 12 }), holds), { numRuns: 40 });
  expect(readdirSync(folder)).toEqual([]);
});

test.each([
  ['on the disk', () => scratchFolder()],
  ['in memory, where the disk takes nothing', () => join(scratchFolder(), 'missing')],
])('old rows and replies, kept %s, can be searched, expanded and copied', async (_, folder) => {
  temporaryFolderIs(folder());
  const wilk = await dashboard();
  const filler = `${'filler '.repeat(10)}\n`.repeat(400);
  wilk.turn('look around');
  for (let n = 0; n < 30; n++) {
    wilk.say(`${'Some words. '.repeat(8)}reply-${n}-end`, { reasoning: `thought-${n}-end` });
    const spec = { toolName: 'file_write', toolArgs: { path: `${n}.txt`, content: filler } };
    wilk.call(`Write(${n}.txt)`, { result: 'Created.', detail: `body-${n}-end\n${filler}` }, spec);
  }
  const { panes } = wilk.app.screen;

  for (const n of [0, 29]) {
    expect(await wilk.press(ctrl('f'), `body-${n}-end`, KEYS.enter)).toContain(`body-${n}-end`);
    expect(panes.focused.selected).toMatchObject({
      file: `${n}.txt`,
      text: `Write(${n}.txt)\nbody-${n}-end\n${filler}`.trimEnd(),
    });
  }
  expect(await wilk.press(KEYS.right, ctrl('f'), 'reply-0-end', KEYS.enter)).toMatch(
    /reply-0-end\s+▸ Reasoning  thought-1-end/,
  );
});
