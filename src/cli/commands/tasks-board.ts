/** SEAM */
export async function showBoard(): Promise<void> {
  throw new Error('SEAM');
}
