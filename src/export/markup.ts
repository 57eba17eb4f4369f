import MarkdownIt from 'markdown-it';
import { keepUnderscores } from '../../widgets/text/underscores.ts';
import { sanitise } from '../text/sanitise.ts';

/** HTML that is safe as it stands. Any plain string is text. */
export class Markup {
  constructor(readonly source: string) {}
}

type Part = Markup | string | number | false | undefined | Part[];

// An image would make whoever opens the page fetch an address of the model's choosing.
const markdown = new MarkdownIt({ html: false }).disable('image').use(keepUnderscores);

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (Array.isArray(part)) return part.map(sourceOf).join('');
  return part === false || part === undefined ? '' : markdown.utils.escapeHtml(sanitise(String(part)));
}

/** A template in which every value is escaped, so that none can be forgotten. Attributes take double quotes. */
export function markup(literals: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(literals.map((literal, index) => literal + sourceOf(parts[index])).join(''));
}

/** HTML that is made a piece at a time, as it is written. */
export class MarkupStream {
  constructor(readonly pieces: () => Iterable<string>) {}
}

function piecesOf(part: Part | MarkupStream): Iterable<string> {
  return part instanceof MarkupStream ? part.pieces() : [sourceOf(part)];
}

/** Like `markup`, for a template that holds streams. */
export function streamed(literals: TemplateStringsArray, ...parts: (Part | MarkupStream)[]): MarkupStream {
  return new MarkupStream(function* () {
    for (const [index, literal] of literals.entries()) {
      yield literal;
      yield* piecesOf(parts[index]);
    }
  });
}

/** Like `items.map(draw)`, but each item is drawn only when its turn comes. */
export function each<Item>(items: Iterable<Item>, draw: (item: Item) => Part | MarkupStream): MarkupStream {
  return new MarkupStream(function* () {
    for (const item of items) yield* piecesOf(draw(item));
  });
}

export function prose(text: string): Markup {
  return markup`<div class="prose">${new Markup(markdown.render(sanitise(text)))}</div>`;
}
