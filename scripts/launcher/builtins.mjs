const NEEDED_AT_ONCE = {
  viewer: ['tty', 'os'],
  engine: ['tty', 'child_process', 'crypto', 'fs/promises'],
};
/** Libraries import these at their top, and the first frame uses none of them. */
const SLOW_TO_LOAD = /^(?:node:)?(?:assert|child_process|crypto|fs\/promises|timers\/promises|zlib)$/;

/** Stands in for a module until something of it is used. It can be called, as `assert` is. */
function onFirstUse(load) {
  let loaded;
  const real = () => (loaded ??= load());
  return new Proxy(() => {}, {
    // Compiled imports ask this of every module, and no builtin has it.
    get: (_, key) => (key === '__esModule' ? undefined : real()[key]),
    apply: (_, self, args) => real().apply(self, args),
    ownKeys: () => Object.keys(real()),
    getOwnPropertyDescriptor: (_, key) => ({ value: real()[key], enumerable: true, configurable: true }),
  });
}

export function preloadBuiltins(side) {
  for (const name of NEEDED_AT_ONCE[side]) require(`node:${name}`);
}

export function requireBuiltin(name) {
  return SLOW_TO_LOAD.test(name) ? onFirstUse(() => require(name)) : require(name);
}
