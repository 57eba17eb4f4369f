// The shapes that other programs rely on. Fields may be added here, but never renamed or removed.
import { planChecks } from '../plan/checks.ts';
import { graphOf } from '../plan/graph.ts';
import type { Plan } from '../plan/model.ts';
import type { Usage } from '../protocol/messages.ts';
import { OUTPUT_VERSION } from '../protocol/version.ts';
import type { SessionState } from '../session/state.ts';
import type { TreeNode } from '../session/tree.ts';

export interface PublicPlan {
  checks: unknown[];
  tasks: { steps: object[]; [field: string]: unknown }[];
}

export function publicPlan(plan: Plan): PublicPlan {
  const graph = graphOf(plan);
  return {
    checks: planChecks(plan),
    tasks: plan.tasks.map(({ id, title, status, phase, checkbox, steps, proof, brokenBy, isManual }) => ({
      id,
      title,
      status,
      phase,
      checkbox,
      // A task without steps is its own one step.
      ...(!steps.length && { after: graph.after(id), proof: proof ?? null, brokenBy: brokenBy ?? null, isManual }),
      steps: steps.map((step) => ({
        id: step.id,
        description: step.description,
        status: step.status,
        checkbox: step.checkbox,
        verified: step.state === 'verified',
        proof: step.proof ?? null,
        doubts: step.doubts ?? [],
        tests: step.tests ?? null,
        brokenBy: step.brokenBy ?? null,
        run: step.run,
        check: step.check,
        isManual: step.isManual,
        isCheckOnly: step.isCheckOnly,
        after: graph.after(step.id),
        codeFileLinks: step.codeFileLinks,
      })),
    })),
  };
}

export function publicNode(node: TreeNode, toolArgs = node.toolArgs): object {
  const { id, parent, kind, name, status, startTime, endTime, summary, toolName, progress } = node;
  return {
    id,
    parent: parent?.id ?? null,
    type: kind,
    name,
    status,
    startTime,
    endTime: endTime ?? null,
    summary: summary ?? null,
    toolName: toolName ?? null,
    toolArgs: toolArgs ?? null,
    progress: progress ? { current: progress.current, total: progress.total, unit: progress.unit } : null,
  };
}

function tokens({ input, output, cached, cost }: Usage): object {
  return { inputTokens: input, outputTokens: output, cachedTokens: cached, cost: cost ?? null };
}

/** A total, with the share of each agent in `turns`. */
export function publicUsage(state: SessionState, total: Usage, turns: readonly TreeNode[]): object {
  const rootOf = (node: TreeNode): TreeNode => (node.parent ? rootOf(node.parent) : node);
  const agents = [...state.usageByAgent].flatMap(([id, usage]) => {
    const node = state.tree.nodes.get(id);
    return node?.kind === 'agent' && turns.includes(rootOf(node)) ? [{ id, name: node.name, ...tokens(usage) }] : [];
  });
  return { ...tokens(total), agents };
}

/** Without its nodes, which `exportedJson` fills in. */
export function publicSession(state: SessionState): object {
  const turns = state.turns.map(({ node, usage }) => ({ id: node.id, ...tokens(usage) }));
  return {
    version: OUTPUT_VERSION,
    id: state.id,
    title: state.title,
    status: state.status,
    plan: state.plan ? publicPlan(state.plan) : null,
    nodes: [],
    usage: { ...publicUsage(state, state.usage, state.tree.roots), turns },
  };
}
