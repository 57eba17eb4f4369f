import { runInNewContext } from 'node:vm';

const widgetIndex = ['Node', 'Screen', 'Element', 'Box']
  .map((name) => `exports.${name} = exports.${name.toLowerCase()} = require('./widgets/${name.toLowerCase()}');`)
  .join('\n');

const emptyLoaders = ['Js', 'JsSync', 'Ts', 'TsSync', 'Json', 'Yaml']
  .map((format) => `exports.load${format} = () => ({});`)
  .join('\n');

const PRICE_PROSE = new Set(['name', 'description', 'price_comments', 'pricing_urls', 'extractors', 'price_variants']);

function pricesAsJson(_, name, list) {
  const json = (value) => JSON.stringify(value, (key, field) => (PRICE_PROSE.has(key) ? undefined : field));
  const providers = runInNewContext(list).map(({ models, ...provider }) => {
    const parsed = `this.parsed ??= JSON.parse(${JSON.stringify(json(models))})`;
    return `{ ...${json(provider)}, get models() { return (${parsed}); } }`;
  });
  return `const ${name} = [${providers.join()}]`;
}

/** Every change that the build makes to a dependency. `find` is replaced with `put`, or the whole file with `whole`. */
export const PATCHES = [
  // blessed requires its 34 widgets by computed names, which a bundler can't follow. Wilk and its charts use four.
  { file: 'blessed/lib/widget.js', find: "require('./widgets/' + file)", whole: widgetIndex },
  // Its terminal driver is left out, since widgets/paint/offscreen.ts never starts it.
  { file: 'blessed/lib/program.js', find: 'module.exports = Program;', whole: 'module.exports = {};' },
  { file: 'blessed/lib/tput.js', find: 'module.exports = exports;', whole: 'module.exports = {};' },
  // It matches 256 colours at start-up, for a table that it then overwrites.
  { file: 'blessed/lib/colors.js', find: 'cols.map(exports.match)', put: '[]' },
  // Laying out a nested element would load Node's assert, which adds a twentieth to the launch.
  { file: 'blessed/lib/widgets/element.js', find: 'assert.ok(pos);' },
  // It keeps a second copy of every cell for its draw step, which the painter replaces.
  { file: 'blessed/lib/widgets/screen.js', find: "this.olines[y][x] = [this.dattr, ' '];" },
  // Wilk gives cosmiconfig a loader of its own. Its others would bring in two parsers before the first frame.
  { file: 'cosmiconfig/dist/loaders.js', find: "require('js-yaml')", whole: emptyLoaders },
  // The charts' canvases write Escape in octal, which strict mode forbids.
  { file: 'drawille-blessed-contrib/index.js', find: '\\033', put: '\\x1b' },
  { file: 'drawille-canvas-blessed-contrib/index.js', find: '\\033', put: '\\x1b' },
  // Each provider's prices become JSON that is parsed on first use. As code, they would take 20 MB of the engine's memory.
  { file: '@pydantic/genai-prices/dist/index.js', find: /^const (\w+) = (\[\n[^]*?\n\])/, put: pricesAsJson },
];

/** The plugin fails the build if a patch's text is gone, and `assertAllApplied` if its file was in no bundle. */
export function patcher(patches) {
  const unused = new Set(patches);
  const plugin = {
    name: 'patches',
    transform: {
      filter: { id: new RegExp(`/node_modules/(?:${patches.map(({ file }) => file).join('|')})$`) },
      handler(code, id) {
        for (const patch of patches.filter(({ file }) => id.endsWith(`/node_modules/${file}`))) {
          const { file, find, put = '', whole } = patch;
          const patched = typeof find === 'string' ? code.replaceAll(find, put) : code.replace(find, put);
          if (patched === code) this.error(`The patch of ${file} no longer matches: it has no ${find}`);
          code = whole ?? patched;
          unused.delete(patch);
        }
        return code;
      },
    },
  };
  const assertAllApplied = () => {
    for (const { file } of unused) throw new Error(`The patch of ${file} was not applied: no bundle has that file.`);
  };
  return { plugin, assertAllApplied };
}
