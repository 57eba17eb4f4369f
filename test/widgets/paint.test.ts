import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Display } from '../../widgets/display.ts';
import { Group, LinesPanel } from '../../widgets/element.ts';
import { offscreen } from '../../widgets/paint/offscreen.ts';
import { span, plainText } from '../../widgets/text/line.ts';
import { PLAIN, THEME } from '../../widgets/text/style.ts';
import { Emulator } from '../support/emulator.ts';

/** Gives a function that shows panels, each with its `position`, and returns the frame's bytes. */
function display(columns: number, rows: number, count = 1) {
  const shown = new Display({ colour: true, ascii: false });
  const panels = Array.from({ length: count }, () => new LinesPanel(shown.screen));
  const root = new Group(shown.screen, panels);
  return (...wanted) => {
    wanted.forEach(({ position = {}, frame, isFocused = false, hidden = false, ...content }, index) =>
      Object.assign(panels[index], { isFocused, hidden }).place(position, frame).setLines(content),
    );
    return shown.show({ root, windowTitle: '' }, columns, rows);
  };
}

test('a blessed screen takes no signal or exit handler of the process', () => {
  const counts = () => ['SIGINT', 'SIGTERM', 'exit', 'uncaughtException'].map((event) => process.listenerCount(event));
  const before = counts();
  expect(offscreen(4, 2).render()).toHaveLength(2);
  expect(counts()).toEqual(before);
});

test('after any run of frames, the terminal shows the last one, with its styles', async () => {
  const part = fc.tuple(
    fc.constantFrom('a', 'bc', ' ', '          ', '漢', '{a,b}'),
    fc.constantFrom(PLAIN, THEME.bad, THEME.selected),
  );
  const line = fc.array(part, { maxLength: 4 }).map((parts) => parts.map(([text, style]) => span(text, style)));
  const frames = fc.tuple(
    fc.array(line, { minLength: 12, maxLength: 12 }),
    fc.array(fc.nat(6), { minLength: 6, maxLength: 6 }),
  );
  const holds = async ([lines, tops]) => {
    const [terminal, show] = [new Emulator(44, 6), display(44, 6)];
    await terminal.write(tops.map((top) => show({ lines: lines.slice(top) })).join(''));
    const last = lines.slice(tops.at(-1), tops.at(-1) + 6);
    expect(terminal.lines()).toEqual(last.map((each) => ` ${plainText(each)}`.trimEnd()));
    expect(last.map((_, y) => Boolean(terminal.cell(1, y).isInverse()))).toEqual(
      last.map((each) => each[0]?.style === THEME.selected),
    );
  };
  await fc.assert(fc.asyncProperty(frames, holds), { numRuns: 100 });
});

test('a full-width pane scrolls in the terminal, and an unchanged one costs nothing', () => {
  const lines = Array.from({ length: 41 }, (_, n) => [span(`${n * 7919} `.repeat(12))]);
  const show = display(120, 40);
  const cost = (top: number) => show({ lines: lines.slice(top) }).length;
  expect([cost(0) > 2000, cost(1) < 160, cost(1), cost(0) < 160]).toEqual([true, true, 0, true]);
});

test('the cursor is placed afresh after a grapheme of uncertain width', () => {
  expect(display(20, 1)({ lines: [[span('👍🏽x')]] })).toContain('👍🏽\x1b[1;4Hx');
});

test('a frame that is drawn over others shows the same as one that is drawn afresh', async () => {
  const text = fc.constantFrom('', 'a', 'a longer title than fits', '漢字', 'x'.repeat(30));
  const line = fc.array(
    fc.tuple(text, fc.constantFrom(PLAIN, THEME.selected)).map(([words, style]) => span(words, style)),
    { maxLength: 2 },
  );
  const content = fc.record({ title: line, aside: line, lines: fc.array(line, { maxLength: 5 }) });
  const scene = fc
    .tuple(fc.constantFrom(3, 4, 4, 4), fc.constantFrom(true, true, false), fc.boolean(), content, content, content)
    .map(([split, isFocused, hidden, left, right, below]) => [
      { position: { width: 15, height: split }, frame: 'box', isFocused, hidden, ...left },
      { position: { left: hidden ? 0 : 15, height: split }, frame: 'box', ...right },
      { position: { top: split }, frame: 'rule', ...below },
    ]);
  const cellsAfter = async (scenes) => {
    const [terminal, show] = [new Emulator(40, 9), display(40, 9, 3)];
    await terminal.write(scenes.map((each) => show(...each)).join(''));
    const cells = Array.from({ length: 40 * 9 }, (_, at) => terminal.cell(at % 40, Math.floor(at / 40)));
    return cells.map((cell) => `${cell.getChars() || ' '}${cell.isInverse()}${cell.isDim()}`).join();
  };
  const holds = async (scenes) => {
    expect(await cellsAfter(scenes)).toBe(await cellsAfter(scenes.slice(-1)));
  };
  await fc.assert(fc.asyncProperty(fc.array(scene, { minLength: 2, maxLength: 4 }), holds), { numRuns: 150 });
});
