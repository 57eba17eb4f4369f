/** Nobody can page, edit or type a password in a command, so nothing may wait for that. */
const UNATTENDED = {
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GH_PAGER: 'cat',
  MANPAGER: 'cat',
  SYSTEMD_PAGER: 'cat',
  AWS_PAGER: '',
  EDITOR: 'false',
  VISUAL: 'false',
  // Keeps the message that git proposes, so a merge or a rebase can go on.
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
  DEBIAN_FRONTEND: 'noninteractive',
  PIP_NO_INPUT: '1',
};

/** On a pipe, cargo reports progress only when told to. */
const PROGRESS = { CARGO_TERM_PROGRESS_WHEN: 'always', CARGO_TERM_PROGRESS_WIDTH: '80' };

/** Colour is not forced: that would also put escape sequences into the command's own pipes and files. */
export function environmentFor(
  command: string,
  cwd: string,
  inherited: Record<string, string>,
): Record<string, string> {
  // With it, gpg would ask for a passphrase on top of the dashboard.
  const { GPG_TTY: _terminal, ...env } = inherited;
  const mayCaptureOutput = /[|>]/.test(command);
  return { PYTHONUNBUFFERED: '1', ...(mayCaptureOutput ? {} : PROGRESS), ...env, ...UNATTENDED, PWD: cwd };
}
