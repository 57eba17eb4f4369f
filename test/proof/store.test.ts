import { expect, test } from 'vitest';
import { MODES } from '../../src/git/objects.ts';
import { Store } from '../../src/workspace/checkpoints/store.ts';
import { scratchFolder } from '../support/scratch.ts';

test("a tree that is built for a trial in the user's folder can be read back", async () => {
  const store = new Store(scratchFolder(), scratchFolder());
  const empty = (await store.git(['mktree'])).toString().trim();
  const tree = await store.objects.edit(empty, [['test/a.sh', { mode: MODES.file, bytes: Buffer.from('true') }]]);
  expect(await store.objects.texts([`${tree}:test/a.sh`])).toEqual(['true']);
});
