/** OSC 52, which reaches the user's own clipboard through ssh and tmux. */
export function clipboardSequence(text: string): string {
  return `\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`;
}
