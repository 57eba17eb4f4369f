/** SEAM */
export async function answerSession(_name: string, _answer: { kind: 'yes' | 'no' }): Promise<void> {
  throw new Error('SEAM');
}
