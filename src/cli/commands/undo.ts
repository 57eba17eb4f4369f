/** SEAM */
export async function undo(_name: string, _flags: { yes?: boolean }): Promise<void> {
  throw new Error('SEAM');
}
