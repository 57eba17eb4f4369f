import { execFileSync, spawnSync } from 'node:child_process';
import { until } from './until.ts';

/** Runs a program in a tmux server of its own. When it ends, the pane shows `[exit <code>]`. */
export function openTmux({ socket, cwd, env, argv, columns = 120, rows = 40 }) {
  const server = ['-u', '-f', '/dev/null', '-S', socket];
  const tmux = (...args: string[]) => execFileSync('tmux', [...server, ...args], { env, encoding: 'utf8' });
  const wrapper = '"$@"; printf "[exit %s]" $?; exec cat';
  tmux('new-session', '-d', '-x', `${columns}`, '-y', `${rows}`, '-c', cwd, 'sh', '-c', wrapper, 'sh', ...argv);
  const screen = () => tmux('capture-pane', '-p');
  const shows = (wanted: string | RegExp) =>
    typeof wanted === 'string' ? screen().includes(wanted) : wanted.test(screen());
  const type = (text: string) => void tmux('send-keys', '-l', '--', text.replace(/;$/, '\\;'));
  const press = (...keys: string[]) => void tmux('send-keys', ...keys);
  return {
    tmux,
    screen,
    type,
    press,
    variable: (name: string) => tmux('display-message', '-p', `#{${name}}`).trim(),
    resize: (width: number, height: number) => tmux('resize-window', '-x', `${width}`, '-y', `${height}`),
    enter(text: string) {
      type(text);
      press('Enter');
    },
    async see(...all: (string | RegExp)[]) {
      for (const wanted of all)
        await until(
          () => shows(wanted),
          () => `never saw ${wanted} on\n${screen()}`,
        );
    },
    seeNo: (unwanted: string | RegExp) =>
      until(
        () => !shows(unwanted),
        () => `still saw ${unwanted} on\n${screen()}`,
      ),
    hangUp: () => void spawnSync('tmux', [...server, 'kill-server'], { env }),
  };
}
