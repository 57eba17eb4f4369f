const USED_WIDGETS = ['Node', 'Screen', 'Element', 'Box'];

/** blessed requires its 34 widgets by computed names, which a bundler can't follow. Wilk and its charts use four. */
export const slimBlessed = {
  name: 'slim-blessed',
  load: {
    filter: { id: /blessed[\\/]lib[\\/]widget\.js$/ },
    handler: () =>
      USED_WIDGETS.map((name) => {
        const file = name.toLowerCase();
        return `exports.${name} = exports.${file} = require('./widgets/${file}');`;
      }).join('\n'),
  },
};
