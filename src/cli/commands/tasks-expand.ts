/** SEAM */
export async function expandTasks(_name: string): Promise<void> {
  throw new Error('SEAM');
}
