const USED_WIDGETS = ['Node', 'Screen', 'Element', 'Box'];

const widgetIndex = USED_WIDGETS.map((name) => {
  const file = name.toLowerCase();
  return `exports.${name} = exports.${file} = require('./widgets/${file}');`;
}).join('\n');

/**
 * blessed requires its 34 widgets by computed names, which a bundler can't follow; Wilk and its charts use four.
 * Its terminal driver is left out too, since widgets/paint/offscreen.ts never starts it.
 */
export const slimBlessed = {
  name: 'slim-blessed',
  load: {
    filter: { id: /blessed[\\/]lib[\\/](widget|program|tput)\.js$/ },
    handler: (id) => (id.endsWith('widget.js') ? widgetIndex : 'module.exports = {};'),
  },
  transform: {
    filter: { id: /drawille|blessed[\\/]lib[\\/]colors\.js$/ },
    handler: (code) =>
      code
        // The charts' canvas writes Escape in octal, which strict mode forbids.
        .replaceAll('\\033', '\\x1b')
        // blessed matches 256 colours at start-up, for a table that it then overwrites.
        .replace('cols.map(exports.match)', '[]'),
  },
};
