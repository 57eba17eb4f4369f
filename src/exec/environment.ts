import { existsSync } from 'node:fs';
import { join } from 'node:path';

const NO_PAGERS = {
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GH_PAGER: 'cat',
  MANPAGER: 'cat',
  SYSTEMD_PAGER: 'cat',
  AWS_PAGER: '',
};

/** Nobody can page, edit or type a password in a command, so nothing may wait for that. */
const UNATTENDED = {
  ...NO_PAGERS,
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

/** For the user's own command: what they have set stands, and only the rest is filled in. */
export const ownEnvironment: typeof environmentFor = (command, cwd, inherited) => {
  const theirs = Object.entries(inherited).filter(([name]) => name in UNATTENDED);
  return { ...environmentFor(command, cwd, inherited), ...Object.fromEntries(theirs) };
};

const OPENS_EDITOR =
  /\bgit\b[^\n;&|]*\b(?:rebase\b[^\n;&|]* (?:-[a-z]*i[a-z]*|--interactive|--edit-todo)|(?:add|checkout|restore|reset|stash)\b[^\n;&|]* (?:-[pie]|--patch|--interactive|--edit)|commit(?![^\n;&|]* (?:-[a-z]*[mFC]|--(?:message|file|no-edit|fixup|reuse-message))))(?![\w-])/;

/** Whether a command that did nothing may only have lacked an editor. One that names its own has one. */
export function wantsEditor(command: string): boolean {
  return OPENS_EDITOR.test(command.slice(0, 2000)) && !/editor=/i.test(command);
}

/** These open a window of their own, or nothing. */
const NOT_IN_A_TERMINAL = /\b(?:code|codium|cursor|subl|zed|mate|open|gedit|kate|idea|[gm]vim|true|false)\b|--wait/;
const USUAL_EDITORS = ['vi', 'vim', 'nano'];
/** What describes the user's own terminal. */
const OF_ANOTHER_TERMINAL = /^(?:GPG_TTY|SSH_TTY|TMUX|TMUX_PANE|STY|TERMCAP|TERM_PROGRAM|COLUMNS|LINES)$/;

/** On a terminal, prompts and editors work. Pagers stay off, since each page would cost a request. */
export const terminalEnvironment: typeof environmentFor = (_command, cwd, inherited) => {
  const env = Object.fromEntries(Object.entries(inherited).filter(([name]) => !OF_ANOTHER_TERMINAL.test(name)));
  const isInstalled = (name: string): boolean =>
    (env.PATH ?? '').split(':').some((folder) => existsSync(join(folder, name)));
  const chosen = [env.GIT_EDITOR, env.VISUAL, env.EDITOR].find((name) => name && !NOT_IN_A_TERMINAL.test(name));
  const editor = chosen ?? USUAL_EDITORS.find(isInstalled) ?? 'vi';
  return { ...env, ...NO_PAGERS, EDITOR: editor, VISUAL: editor, GIT_EDITOR: editor, TERM: 'xterm-256color', PWD: cwd };
};

const POINTS_ELSEWHERE =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|EXTERNAL_DIFF|DIFF_OPTS|\w+_PATHSPECS)$/;

/** An environment in which git finds the repository by its folder, as it doesn't inside a hook. */
export function withoutGitPointers<Value>(env: Record<string, Value>): Record<string, Value> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !POINTS_ELSEWHERE.test(name)));
}
