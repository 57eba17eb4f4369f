/** Whether there is a person at a terminal that can show the dashboard. */
export function canShowDashboard(): boolean {
  return process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb';
}
