/** SEAM */
export async function listAgents(): Promise<void> {
  throw new Error('SEAM');
}
