import { spawnSync } from 'node:child_process';
import type { Invocation } from '../../protocol/intents.ts';
import { messageOf } from '../../text/errors.ts';
import { requireSandbox } from '../../workspace/sandbox.ts';
import { canShowDashboard } from '../terminal.ts';
import { fault, fine, warning, type Finding, type Result } from './finding.ts';

const ROOMY = { columns: 80, rows: 24 };

function checkTerminal({ env, settings }: Invocation): Result {
  if (!canShowDashboard())
    return warning('This is no terminal, or TERM is dumb, so Wilk prints plain lines. The dashboard needs a terminal.');
  const { columns, rows } = process.stdout;
  const size = `${columns}x${rows}`;
  if (columns < ROOMY.columns || rows < ROOMY.rows)
    return warning(`At ${size} the panes are folded. Make it ${ROOMY.columns}x${ROOMY.rows} or larger.`);
  if (!settings['ui.ascii'] && !/utf-?8/i.test(env.LC_ALL || env.LC_CTYPE || env.LANG || ''))
    return warning('The locale is not UTF-8, so marks may be garbled. Set LANG=C.UTF-8, or ui.ascii to true.');
  return fine(`${env.TERM ?? 'TERM is not set'}, ${size}`);
}

function checkGit(): Result {
  const { status, stdout } = spawnSync('git', ['--version'], { encoding: 'utf8' });
  return status === 0 ? fine(stdout.trim()) : warning('git is not on PATH, so there is no undo. Install git.');
}

function checkSandbox({ env, settings }: Invocation): Result {
  try {
    return fine(`${requireSandbox(env)} works`);
  } catch (error) {
    return settings['commands.sandbox'] ? fault(error) : warning(messageOf(error));
  }
}

export function checkMachine(invocation: Invocation): Finding[] {
  return [
    { topic: 'terminal', ...checkTerminal(invocation) },
    { topic: 'git', ...checkGit() },
    { topic: 'sandbox', ...checkSandbox(invocation) },
  ];
}
