/** SEAM */
export async function deleteSession(_name: string): Promise<void> {
  throw new Error('SEAM');
}
