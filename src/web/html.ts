import type { FormatCallback, HtmlToTextOptions, SelectorDefinition } from 'html-to-text';
import { runInNewContext } from 'node:vm';

const SKIPPED = [
  'nav',
  'footer',
  'script',
  'style',
  'template',
  'noscript',
  'svg',
  'img',
  'select',
  'title',
  '[hidden]',
];
const HEADINGS = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'];
/** The library recurses, and a page's nesting has no bound. */
const MAX_DEPTH = 200;
const TIMEOUT_MS = 5000;

const heading: FormatCallback = (element, walk, builder) => {
  builder.openBlock({ leadingLineBreaks: 2 });
  builder.addInline(`${'#'.repeat(Number(element.name?.[1]))} `);
  walk(element.children, builder);
  builder.closeBlock({ trailingLineBreaks: 2 });
};

// The library's own tables pad every cell to its column's widest, which a model pays for.
const cell: FormatCallback = (element, walk, builder) => {
  walk(element.children, builder);
  builder.addInline(' | ');
};

/** The parser is quadratic in unclosed tags and holds the engine meanwhile. Only `vm` can stop code that never yields. */
async function toText(html: string, options: HtmlToTextOptions, timeout = TIMEOUT_MS): Promise<string> {
  const { convert } = await import('html-to-text');
  const run = (): string => convert(html, { wordwrap: false, limits: { maxDepth: MAX_DEPTH }, ...options });
  try {
    return (runInNewContext('run()', { run }, { timeout }) as string).trim();
  } catch (error) {
    // The timeout's error is made in the other context, and so is no `Error` of this one.
    throw error instanceof Error ? error : new Error(`The page's HTML could not be read in ${timeout / 1000} s.`);
  }
}

/** A page's main content, without its menus and scripts. Links are kept, as whole addresses. */
export function pageText(html: string, address: URL, timeoutMs?: number): Promise<string> {
  const pathRewrite = (href: string): string => {
    const link = URL.canParse(href, address.href) ? new URL(href, address).href : '';
    return link.startsWith('http') ? link : '';
  };
  const selectors: SelectorDefinition[] = [
    ...SKIPPED.map((selector) => ({ selector, format: 'skip' })),
    ...HEADINGS.map((selector) => ({ selector, format: 'markedHeading' })),
    { selector: 'a', options: { pathRewrite, hideLinkHrefIfSameAsText: true } },
    { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
    ...['dt', 'dd'].map((selector) => ({ selector, format: 'block' })),
    ...['th', 'td'].map((selector) => ({ selector, format: 'cell' })),
  ];
  const baseElements = { selectors: ['main'], returnDomByDefault: true };
  return toText(html, { baseElements, formatters: { markedHeading: heading, cell }, selectors }, timeoutMs);
}

/** For a title or a snippet. */
export function withoutMarkup(html: string): Promise<string> {
  return toText(html, {});
}
