import { spawnSync } from 'node:child_process';
import { takeInventory } from '../../agent/custom/inventory.ts';
import { untrustedNotice } from '../../config/load.ts';
import type { Invocation } from '../../protocol/intents.ts';
import { modeOf } from '../../protocol/mode.ts';
import { messageOf } from '../../text/errors.ts';
import { sanitise } from '../../text/sanitise.ts';
import { requireSandbox } from '../../exec/sandbox/programs.ts';
import { checkAgents } from '../doctor/agents.ts';
import { fault, fine, warning, type Diagnosis, type Finding } from '../doctor/finding.ts';
import { checkNight } from '../doctor/night.ts';
import { checkServer } from '../doctor/server.ts';
import type { SessionFlags } from '../flags.ts';
import { invocationFor, settingsFor } from '../invocation.ts';
import { canShowDashboard } from '../stdio.ts';

const FULL_SIZE = { columns: 80, rows: 24 };

function checkTerminal({ env, settings }: Invocation): Diagnosis {
  if (!canShowDashboard())
    return warning('This is no terminal, or TERM is dumb, so Wilk prints plain lines. The dashboard needs a terminal.');
  const { columns, rows } = process.stdout;
  const size = `${columns}x${rows}`;
  if (columns < FULL_SIZE.columns || rows < FULL_SIZE.rows)
    return warning(`At ${size} the panes are folded. Make it ${FULL_SIZE.columns}x${FULL_SIZE.rows} or larger.`);
  if (!settings['ui.ascii'] && !/utf-?8/i.test(env.LC_ALL || env.LC_CTYPE || env.LANG || ''))
    return warning('The locale is not UTF-8, so marks may be garbled. Set LANG=C.UTF-8, or ui.ascii to true.');
  return fine(`${env.TERM ?? 'TERM is not set'}, ${size}`);
}

function checkGit(): Diagnosis {
  const { status, stdout } = spawnSync('git', ['--version'], { encoding: 'utf8' });
  return status === 0 ? fine(stdout.trim()) : warning('git is not on PATH, so there is no undo. Install git.');
}

function checkSandbox({ env, settings }: Invocation): Diagnosis {
  try {
    return fine(`${requireSandbox(env).bwrap} works`);
  } catch (error) {
    return settings['commands.sandbox'] ? fault(error) : warning(messageOf(error));
  }
}

function checkMachine(invocation: Invocation): Finding[] {
  return [
    { topic: 'terminal', ...checkTerminal(invocation) },
    { topic: 'git', ...checkGit() },
    { topic: 'sandbox', ...checkSandbox(invocation) },
  ];
}

async function checkFiles({ settings }: Invocation): Promise<Finding[]> {
  const { loaded, faults } = await takeInventory(process.cwd(), settings);
  return [
    ...Object.entries(loaded).flatMap(([topic, lines]) => lines.map((line) => ({ topic, ...fine(line) }))),
    ...faults.map((text) => ({ topic: 'files', ...warning(text) })),
  ];
}

const MARKS = { fine: '✓', warning: '!', fault: '✗', unchecked: '○' };

function print({ topic, verdict, text }: Finding): void {
  process.stdout.write(`${MARKS[verdict]} ${topic.padEnd(9)}${sanitise(text)}\n`);
  if (verdict === 'fault') process.exitCode = 1;
}

/** Prints each finding as it comes, since a local model may take minutes to load. */
export async function doctor(flags: SessionFlags): Promise<void> {
  const { untrusted } = settingsFor(process.cwd(), flags);
  for (const file of untrusted) print({ topic: 'settings', verdict: 'warning', text: untrustedNotice(file) });
  const invocation = invocationFor(process.cwd(), flags);
  const { connected, agent } = modeOf(invocation);
  // Another agent needs no server.
  if (connected || !agent) for await (const finding of checkServer(invocation)) print(finding);
  for await (const finding of checkAgents(invocation)) print(finding);
  for (const finding of checkMachine(invocation)) print(finding);
  for (const found of await checkNight(invocation, process.cwd())) print({ topic: 'night', ...found });
  for (const finding of await checkFiles(invocation)) print(finding);
}
