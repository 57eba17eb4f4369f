/** SEAM */
export async function relay(_name: string, _after: number): Promise<void> {
  throw new Error('SEAM');
}
