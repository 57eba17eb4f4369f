import type { FormatCallback, SelectorDefinition } from 'html-to-text';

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
const DEEPEST = 200;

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

/** A page's main content, without its menus and scripts. Links are kept, as whole addresses. */
export async function pageText(html: string, address: URL): Promise<string> {
  const { convert } = await import('html-to-text');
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
  return convert(html, {
    wordwrap: false,
    baseElements: { selectors: ['main'], returnDomByDefault: true },
    limits: { maxDepth: DEEPEST },
    formatters: { markedHeading: heading, cell },
    selectors,
  }).trim();
}

/** For a title or a snippet. */
export async function withoutMarkup(html: string): Promise<string> {
  const { convert } = await import('html-to-text');
  return convert(html, { wordwrap: false, limits: { maxDepth: DEEPEST } });
}
