/** SEAM */
export async function attach(_name: string, _flags: { host?: string }): Promise<void> {
  throw new Error('SEAM');
}
