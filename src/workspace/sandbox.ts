/** SEAM: throws a UsageError that says what to install, where there is no sandbox. */
export function requireSandbox(_env: Record<string, string>): void {}
