/** The fields of output that was asked for with `-z` or `-print0`. */
export function splitAtNul(output: Buffer | string): string[] {
  return output.toString().split('\0').filter(Boolean);
}
