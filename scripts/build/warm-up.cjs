// Preloaded into one run of the dashboard, on pipes. A code cache that is written after a run also holds the functions
// that ran, so a user's start-up compiles next to nothing.
const { writeFileSync } = require('node:fs');
const vm = require('node:vm');

vm.Script = class extends vm.Script {
  constructor(source, { filename }) {
    super(source, { filename });
    process.on('exit', () => writeFileSync(`${filename}.cache`, this.createCachedData()));
  }
};
Object.assign(process.stdin, { isTTY: true, setRawMode: () => process.stdin });
Object.assign(process.stdout, { isTTY: true });
