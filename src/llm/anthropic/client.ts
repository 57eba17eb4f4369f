import { APIConnectionError, APIConnectionTimeoutError, BaseAnthropic } from '@anthropic-ai/sdk';
import { clientOn, sdkOptions, statusError, type Client } from '../sdk.ts';
import type { Server } from '../server.ts';

class Sdk extends BaseAnthropic {
  protected override makeStatusError = statusError;
}

export function anthropicClient(server: Server): Client {
  const { key, isAnthropic } = server;
  // Anthropic takes a key in `x-api-key` alone. Many gateways read only the other header.
  const bearer = isAnthropic ? undefined : { authorization: `Bearer ${key}` };
  const sdk = new Sdk({
    ...sdkOptions(server),
    defaultHeaders: key ? bearer : { 'x-api-key': null },
    streamIdleTimeout: null,
    openTelemetry: false,
  });
  return clientOn(sdk, { APIConnectionError, APIConnectionTimeoutError });
}
