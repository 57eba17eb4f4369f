import { APIConnectionError, APIConnectionTimeoutError, OpenAI } from 'openai';
import { clientOn, sdkOptions, statusError, type Client } from './sdk.ts';
import type { Server } from './server.ts';

class Sdk extends OpenAI {
  protected override makeStatusError = statusError;
}

export function openAiClient(server: Server): Client {
  const { key, env, isOpenAi } = server;
  const sdk = new Sdk({
    ...sdkOptions(server),
    defaultHeaders: key ? undefined : { authorization: null },
    adminAPIKey: null,
    organization: (isOpenAi && env.OPENAI_ORG_ID) || null,
    project: (isOpenAi && env.OPENAI_PROJECT_ID) || null,
  });
  return clientOn(sdk, { APIConnectionError, APIConnectionTimeoutError });
}
