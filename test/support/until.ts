import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for a state. `complaint` says what was there instead. */
export async function until(holds, complaint: string | (() => string) = 'the state never came', ms = 20_000) {
  for (const end = Date.now() + ms; ; await sleep(20)) {
    const value = await holds();
    if (value) return value;
    if (Date.now() > end) throw new Error(typeof complaint === 'function' ? complaint() : complaint);
  }
}
