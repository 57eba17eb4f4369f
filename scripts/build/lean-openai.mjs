import { resolve } from 'node:path';

/** Keeps the SDK from loading Node's `fetch`. src/llm/sdk-globals.ts says why. */
export const leanOpenai = {
  name: 'lean-openai',
  transform: {
    filter: { id: /node_modules[\\/]openai[\\/].*\.mjs$/, code: /(?:new|instanceof) (?:Headers|FormData)\b/ },
    handler: (code) => `import { Headers, FormData } from ${JSON.stringify(resolve('src/llm/sdk-globals.ts'))};${code}`,
  },
};
