import { APIConnectionError, APIConnectionTimeoutError, BaseAnthropic } from '@anthropic-ai/sdk';
import { clientOn, sdkOptions, statusError, type Client } from '../sdk.ts';
import type { Server } from '../server.ts';

/** Wilk writes the requests and reads the streams itself, so the version is its own choice, and not the SDK's. */
const API_VERSION = '2023-06-01';

class Sdk extends BaseAnthropic {
  protected override makeStatusError = statusError;
}

export function anthropicClient(server: Server): Client {
  const { key, env, isAnthropic } = server;
  const sdk = new Sdk({
    ...sdkOptions(server),
    defaultHeaders: {
      'anthropic-version': API_VERSION,
      // A key that belongs to a person, and not to a workspace, is refused without it.
      'anthropic-workspace-id': env.ANTHROPIC_WORKSPACE_ID?.trim() || null,
      // Some gateways read only one of these two.
      'x-api-key': key || null,
      authorization: key && !isAnthropic ? `Bearer ${key}` : null,
    },
    streamIdleTimeout: null,
    openTelemetry: false,
  });
  return clientOn(sdk, { APIConnectionError, APIConnectionTimeoutError });
}
