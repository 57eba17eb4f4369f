// The launcher's first lines. They come before any `require`, and the launcher is built so that an old Node can parse it.
if (Number.parseInt(process.versions.node, 10) < 20) {
  console.error(`Wilk needs Node 20 or newer, and ${process.execPath} is Node ${process.versions.node}.`);
  process.exit(1);
}
