/** SEAM */
export async function showPlan(_file: string, _flags: { json?: boolean }): Promise<void> {
  throw new Error('SEAM');
}
