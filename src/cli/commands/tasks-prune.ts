/** SEAM */
export async function pruneSessions(_flags: { olderThan: string; yes?: boolean }): Promise<void> {
  throw new Error('SEAM');
}
