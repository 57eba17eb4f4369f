/** Variables that change what a program prints or checks, and never which code it runs. */
const HARMLESS =
  /^(?:CI|DEBUG|TZ|LANG|LC_[A-Z]+|NO_COLOR|FORCE_COLOR|NODE_ENV|RUST_BACKTRACE|RUST_LOG|PYTHONUNBUFFERED)$/;
/** By custom a name in lower case is the script's own, but for these. */
const READ_BY_PROGRAMS = /[A-Z]|_proxy$|^npm_|^path$/;

/** Whether setting it can turn an allowed command into something else, as `PATH` and `LD_PRELOAD` can. */
export function canRedirectPrograms(name: string, isExported: boolean): boolean {
  return !HARMLESS.test(name) && (isExported || READ_BY_PROGRAMS.test(name));
}
