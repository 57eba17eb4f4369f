export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --well: #f5f6f8; --line: #dcdfe5; --text: #1d2129; --quiet: #606977;
  --green: #177a3b; --red: #c9262d; --amber: #936200; --blue: #1463c9; --violet: #8146cf;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1217; --card: #171b22; --well: #0f1217; --line: #2c323d; --text: #e2e6ed; --quiet: #949eae;
    --green: #56c777; --red: #ff7b75; --amber: #e0b04a; --blue: #6cb0ff; --violet: #c39bff;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.55 system-ui, sans-serif; }
main { max-width: 1080px; margin: auto; padding: 40px 20px; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 26px; line-height: 1.25; letter-spacing: -0.01em; }
a { color: var(--blue); text-decoration: none; }
a:hover { text-decoration: underline; }
code, pre, .name { font: 13px/1.6 var(--mono); }
footer, small, .headline, .told, .time, .closing, .notice, .reasoning { color: var(--quiet); font-size: 13px; }
footer { text-align: center; }
.completed, .turned, .ran, .passed, .unchecked { color: var(--green); }
.failed, .broken, .error { color: var(--red); }
.waiting, .stopped, .interrupted, .tests_changed, .doubted, .warning { color: var(--amber); }
.running, .working { color: var(--blue); }
.unknown { color: var(--violet); }
.pending, .skipped, .todo, .blocked, .id { color: var(--quiet); }

.headline { display: flex; flex-wrap: wrap; align-items: baseline; gap: 4px 18px; margin: 12px 0 28px; }
.pill { padding: 2px 12px; border-radius: 1em; background: color-mix(in srgb, currentColor 14%, transparent); }
.overview { display: flex; flex-wrap: wrap; gap: 0 20px; }
#plan { flex: 2 1 420px; }
#files { flex: 1 1 260px; }
section { min-width: 0; margin-bottom: 20px; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
section > header {
  display: flex; justify-content: space-between; align-items: center; height: 42px; padding: 0 18px;
  border-bottom: 1px solid var(--line); color: var(--quiet); font-size: 13px;
}
header h2 { margin: 0; font-size: 12px; letter-spacing: 0.07em; text-transform: uppercase; }
.content { padding: 12px 18px; }
progress { width: 140px; height: 6px; margin-right: 6px; border: 0; border-radius: 3px; overflow: hidden; vertical-align: middle; appearance: none; background: var(--line); }
progress::-webkit-progress-bar { background: var(--line); }
progress::-webkit-progress-value { background: var(--green); }
progress::-moz-progress-bar { background: var(--green); }

.item, .row { display: flex; align-items: baseline; gap: 8px; padding: 2px 0; }
.step { padding-left: 24px; }
.step small { margin-left: 6px; }
.step code { font-size: 12px; }
.mark { flex: none; width: 16px; text-align: center; font-weight: 600; }
.mark.wide { width: 26px; text-align: left; white-space: nowrap; }
.time { flex: none; margin-left: auto; font-variant-numeric: tabular-nums; }
.row { position: relative; padding: 3px 8px 3px 20px; border-radius: 6px; color: inherit; list-style: none; }
.row::-webkit-details-marker { display: none; }
summary { cursor: pointer; }
summary.row:hover, a.row:hover { background: var(--well); text-decoration: none; }
summary.row::before {
  content: ""; position: absolute; left: 7px; top: 10px; border: 4px solid transparent; border-right: 0; border-left: 5px solid var(--quiet);
}
[open] > summary.row::before { rotate: 90deg; }
.row:has(> :target) { background: color-mix(in srgb, var(--blue) 16%, transparent); }
:target { scroll-margin-top: 30vh; }
.row .name { min-width: 0; }
.name.task, .name.subtask, .name.agent { font-weight: 700; }
.told { flex: 1 1 0; min-width: 4em; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.inside { margin-left: 9px; padding-left: 12px; border-left: 1px solid var(--line); }
label { display: none; cursor: pointer; }
label input { vertical-align: -2px; }
@supports selector(::details-content) {
  label { display: block; }
  #tasks:has(#expand:checked) details::details-content { content-visibility: visible; }
  #tasks:has(#expand:checked) summary.row::before { rotate: 90deg; }
}

pre { max-height: 32em; margin: 4px 0 10px; padding: 8px 12px; overflow: auto; border: 1px solid var(--line); border-radius: 6px; background: var(--well); tab-size: 4; }
.inside > pre, .inside > .prose { margin-left: 20px; }
pre { white-space: pre-wrap; }
pre:has(.lines) { padding: 6px 0; white-space: pre; }
.lines { width: max-content; min-width: 100%; }
.lines > span { display: block; padding: 0 12px; }
.lines i { display: inline-block; width: 4ch; margin-right: 2ch; color: var(--quiet); font-style: normal; text-align: right; user-select: none; }
.added { background: color-mix(in srgb, var(--green) 16%, transparent); }
.removed { background: color-mix(in srgb, var(--red) 16%, transparent); }
.hunk { color: var(--quiet); }

#report h3 { margin: 2px 0 4px; font-size: 17px; }
#report table { width: 100%; margin-bottom: 10px; border-collapse: collapse; font-size: 14px; }
#report th { padding: 12px 0 4px; text-align: left; }
#report td { padding: 3px 12px 3px 0; border-top: 1px solid var(--line); vertical-align: baseline; }
#report td:first-child, #report .id, .figure { width: 1%; white-space: nowrap; }
#report td.standing { padding: 12px 0 0; white-space: normal; }
#report td a { color: inherit; }
.figure { color: var(--quiet); font: 13px var(--mono); text-align: right; }
@media (max-width: 700px) { .figure { display: none; } }

#timeline h3 { margin: 4px 0 8px; overflow: hidden; font-size: 14px; text-overflow: ellipsis; white-space: nowrap; }
.timeline { display: grid; grid-template-columns: 76px 1fr; gap: 4px; margin-bottom: 8px; color: var(--quiet); font-size: 12px; line-height: 22px; }
.lane { position: relative; height: 22px; border-radius: 4px; background: var(--well); }
.bar {
  position: absolute; height: 100%; min-width: 3px; overflow: hidden; border-left: 2px solid; border-radius: 0 4px 4px 0;
  background: color-mix(in srgb, currentColor 20%, var(--card)); text-indent: 6px; text-overflow: ellipsis; white-space: nowrap;
}
.ticks { display: flex; justify-content: space-between; }

.user { margin: 8px 0 12px; padding: 8px 14px; border-left: 3px solid var(--blue); border-radius: 0 6px 6px 0; background: var(--well); white-space: pre-wrap; }
#log .row { padding-left: 0; }
#log .name, .notice { white-space: pre-wrap; }
.closing { margin: 10px 0 20px; padding-top: 8px; border-top: 1px solid var(--line); }
.closing:last-child { margin-bottom: 0; }
.notice, .prose p, .prose ul, .prose ol { margin: 8px 0; }
.prose :is(h1, h2, h3, h4) { margin: 14px 0 6px; font-size: 16px; }
.prose :not(pre) > code { padding: 1px 5px; border-radius: 4px; background: color-mix(in srgb, var(--quiet) 14%, transparent); }
.prose blockquote { margin: 8px 0; padding-left: 14px; border-left: 3px solid var(--line); color: var(--quiet); }
.prose table { margin: 10px 0; border-collapse: collapse; }
.prose :is(th, td) { padding: 4px 12px; border: 1px solid var(--line); }
`;
