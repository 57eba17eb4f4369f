// Left alone, the bundler gives the dashboard's first frame over forty chunks, and each takes time to load.
const DASHBOARD = /\/src\/cli\/viewers\/dashboard\.ts$/;
const DRAWS_SCREEN =
  /\/src\/(?:dashboard|cli\/viewers)\/|\/node_modules\/|\/widgets\/(?!text\/underscores|terminal\/clip)/;

function loadsWithDashboard(id, graph) {
  const importers = new Set([id]);
  for (const each of importers) {
    if (DASHBOARD.test(each)) return true;
    for (const importer of graph.getModuleInfo(each)?.importers ?? []) importers.add(importer);
  }
  return false;
}

/** Each takes what it imports too, unless an earlier one has. Other commands need only the first few. */
export const LAUNCH_CHUNKS = [
  { name: 'basics', test: /\/src\/(?:cli\/stdio|files\/paths|text\/suggest|config\/hosts|protocol\/version)\.ts$/ },
  { name: 'open-session', test: /\/src\/(?:cli\/commands\/prompt|journal\/folders)\.ts$/ },
  { name: (id, graph) => (!DRAWS_SCREEN.test(id) && loadsWithDashboard(id, graph) ? 'session' : null) },
  { name: 'dashboard', test: DASHBOARD },
];
