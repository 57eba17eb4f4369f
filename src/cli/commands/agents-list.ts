import { loadRoster, type RosterEntry } from '../../agent/roster/roster.ts';
import { printError, printLine } from '../stdio.ts';

function describe({ name, source, description, tools, model }: RosterEntry): string {
  return [
    `@${name} (${source})`,
    `  ${description}`,
    `  tools: ${tools ? tools.join(', ') || 'none' : 'all'}`,
    ...(model ? [`  model: ${model}`] : []),
  ].join('\n');
}

export async function listAgents(): Promise<void> {
  const { agents, faults } = await loadRoster(process.cwd());
  printLine(agents.map(describe).join('\n\n'));
  for (const fault of faults.values()) printError(`wilk: ${fault}`);
}
