// Preloaded into the engine: kills it at its KILL_AT-th change to a file under KILL_IN, half-way through if that is a write.
const fs = require('node:fs');

const { KILL_AT, KILL_IN } = process.env;
const pathOf = (file) => (typeof file === 'number' ? fs.readlinkSync(`/proc/self/fd/${file}`) : String(file));
let left = Number(KILL_AT);

for (const name of process.argv.includes('--engine') ? ['writeFileSync', 'writeSync', 'renameSync', 'rmSync'] : []) {
  const real = fs[name];
  fs[name] = (file, ...rest) => {
    if (pathOf(file).startsWith(KILL_IN) && --left === 0) {
      if (name === 'writeFileSync') real(file, rest[0].slice(0, rest[0].length / 2));
      process.kill(process.pid, 'SIGKILL');
    }
    return real(file, ...rest);
  };
}
