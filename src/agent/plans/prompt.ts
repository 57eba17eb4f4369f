export const PLAN_GUIDANCE = `For work of several steps, first create a plan with the plan tool, and call complete_step as you finish each step. \
Where a command can prove a step, give it as the step's check: Wilk runs it, and the step is done only if it exits 0. \
If it fails, mend the cause; never weaken a check. \
Markers: [ ] to do, [*] in progress, [x] done, [!] failed, [B] blocked. Link files as [name](path).`;

export const PLAN_FENCE_GUIDANCE = `For work of several steps, write a plan, and repeat it whole with new markers as you go:
\`\`\`plan
1. Task
   - [x] A done step, linking [a file](src/a.ts)
   - [ ] An open step
     check: a command that proves it
\`\`\`
[*] is in progress, [!] failed, [B] blocked. Ticking a step runs its check, and it is done only if that exits 0.`;
