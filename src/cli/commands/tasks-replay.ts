/** SEAM */
export async function replaySession(_name: string, _speed: number): Promise<void> {
  throw new Error('SEAM');
}
