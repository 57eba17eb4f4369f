import type { SessionFlags } from '../flags.ts';
/** SEAM */
export async function doctor(_flags: SessionFlags): Promise<void> {
  throw new Error('SEAM');
}
