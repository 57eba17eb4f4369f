import { runInNewContext } from 'node:vm';

const PROVIDERS = /^const (\w+) = (\[\n[^]*?\n\])/;
const UNUSED = new Set(['name', 'description', 'price_comments', 'pricing_urls', 'extractors', 'price_variants']);

/** The price list as JSON, without its prose. Compiled as code, it would take 20 MB of the engine's memory. */
export const slimPrices = {
  name: 'slim-prices',
  transform: {
    filter: { id: /genai-prices[\\/]dist[\\/]index\.js$/ },
    handler(code) {
      const [whole, name, list] = PROVIDERS.exec(code);
      const json = JSON.stringify(runInNewContext(list), (key, value) => (UNUSED.has(key) ? undefined : value));
      return `const ${name} = JSON.parse(${JSON.stringify(json)})${code.slice(whole.length)}`;
    },
  },
};
