import { colouredLines } from '../../widgets/text/ansi.ts';
import { DEFAULT_COLOUR, FLAGS, backgroundOf, foregroundOf } from '../../src/text/style.ts';
import { graphemeWidth, graphemes } from '../../widgets/text/width.ts';

/** Background, foreground, then the terminal's first eight colours. */
const THEMES = {
  dark: ['#16181d', '#d7dae0', '#16181d', '#f07178', '#8fd17f', '#e6c07b', '#6cb2f7', '#c792ea', '#5fd0d6', '#d7dae0'],
  light: ['#ffffff', '#24292f', '#24292f', '#cf222e', '#1a7f37', '#9a6700', '#0969da', '#8250df', '#1b7c83', '#6e7781'],
};
const [WIDTH, HEIGHT, MARGIN] = [8.4, 17, 10];
// Drawn as shapes, which meet exactly whatever the font: up, right, down, left.
const ARMS = { '─': '0101', '│': '1010', '┌': '0110', '┐': '0011', '└': '1100', '┘': '1001', '├': '1110', '┼': '1111' };

const round = (value: number) => Number(value.toFixed(1));
const escape = (text: string) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

type Cell = { text: string; x: number };

/** Some renderers heed only the first of a text's positions, so every gap starts a new text. */
function wordsOf(letters: Cell[]) {
  const words: Cell[][] = [];
  for (const letter of letters) {
    const last = words.at(-1)?.at(-1);
    if (last && letter.x - last.x < WIDTH + 1 && (last.text + letter.text).length === 2) words.at(-1)!.push(letter);
    else words.push([letter]);
  }
  return words;
}

function drawSpan(cells: Cell[], style: number, y: number, palette: string[]) {
  const colourOf = (index: number, fallback: string) =>
    index === DEFAULT_COLOUR ? fallback : palette[2 + (index % 8)];
  const colours = [colourOf(foregroundOf(style), palette[1]), colourOf(backgroundOf(style), palette[0])];
  const [ink, paper] = style & FLAGS.inverse ? colours.reverse() : colours;
  const box = (x: number, cellCount: number, rest: string) =>
    `<rect x="${round(x)}" width="${round(cellCount * WIDTH + 0.3)}" ${rest}/>`;
  const shapes =
    paper === palette[0] ? [] : [box(cells[0].x, cells.length, `y="${y}" height="${HEIGHT}" fill="${paper}"`)];
  let path = '';
  const letters = cells.filter(({ text, x }) => {
    const ends = [`v-${HEIGHT / 2}`, `h${WIDTH / 2}`, `v${HEIGHT / 2}`, `h-${WIDTH / 2}`].filter(
      (_, arm) => ARMS[text]?.[arm] === '1',
    );
    path += ends.map((end) => `M${round(x + WIDTH / 2)} ${y + HEIGHT / 2}${end}`).join('');
    if ('█░'.includes(text))
      shapes.push(box(x, 1, `y="${y + 3}" height="${HEIGHT - 6}"${text === '░' ? ' opacity=".3"' : ''}`));
    return !ends.length && !' █░'.includes(text);
  });
  const face = [
    style & FLAGS.bold && 'font-weight="bold"',
    style & FLAGS.italic && 'font-style="italic"',
    style & FLAGS.underline && 'text-decoration="underline"',
  ].filter(Boolean);
  for (const word of wordsOf(letters)) {
    const places = word.map(({ x }) => round(x)).join(' ');
    const written = escape(word.map(({ text }) => text).join(''));
    shapes.push(`<text x="${places}" y="${y + 13}" ${face.join(' ')}>${written}</text>`);
  }
  if (path) shapes.push(`<path d="${path}" stroke="${ink}"/>`);
  return shapes.length ? `<g fill="${ink}"${style & FLAGS.dim ? ' opacity=".6"' : ''}>${shapes.join('')}</g>` : '';
}

/** A picture of what `tmux capture-pane -e` gave. */
export function screenAsSvg(captured: string, columns: number, theme: keyof typeof THEMES) {
  const lines = colouredLines(captured.replace(/\n$/, ''));
  const rows = lines.map((line, row) => {
    let column = 0;
    return line.map(({ text, style }) => {
      const cells = graphemes(text).map((grapheme) => {
        const x = MARGIN + column * WIDTH;
        column += graphemeWidth(grapheme);
        return { text: grapheme, x };
      });
      return cells.length ? drawSpan(cells, style, MARGIN + row * HEIGHT, THEMES[theme]) : '';
    });
  });
  const size = `width="${round(columns * WIDTH + 2 * MARGIN)}" height="${lines.length * HEIGHT + 2 * MARGIN}"`;
  const font = `font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="14"`;
  const body = rows.map((row) => row.join('')).join('\n');
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} ${font}>\n<rect ${size} rx="8" fill="${THEMES[theme][0]}"/>\n${body}\n</svg>\n`;
}
