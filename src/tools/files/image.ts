import { open, stat } from 'node:fs/promises';
import { SIGNATURE_BYTES, describeImage, imageTypeOf, requireImageSize, storeImage } from '../../journal/images.ts';
import type { Session } from '../../runtime/context.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import type { Location } from '../../workspace/location.ts';

/** Undefined for anything that is no image, or can't be opened: reading it as text then says why. */
export async function readAsImage({ folder }: Session, { real, name }: Location): Promise<Outcome | undefined> {
  const stats = await stat(real);
  const handle = stats.isFile() ? await open(real).catch(() => undefined) : undefined;
  if (!handle) return undefined;
  try {
    const { buffer } = await handle.read(Buffer.alloc(SIGNATURE_BYTES), 0, SIGNATURE_BYTES, 0);
    if (!imageTypeOf(buffer)) return undefined;
    requireImageSize(name, stats.size);
    const image = await storeImage(folder, name, await handle.readFile());
    return { summary: describeImage(image), result: `${name}: ${describeImage(image)}`, images: [image] };
  } finally {
    await handle.close();
  }
}
