import { muted, span, type Line } from '../../../widgets/text/line.ts';
import type { IntentOf } from '../../protocol/intents.ts';
import type { Controls } from '../controls.ts';
import { pick } from '../input/picker.ts';

type Server = NonNullable<IntentOf<'use_model'>['server']>;

interface Provider extends Partial<Server> {
  name: string;
}

const PROVIDERS: Provider[] = [
  { name: 'OpenAI', baseUrl: 'https://api.openai.com/v1', apiKeyEnv: 'OPENAI_API_KEY' },
  { name: 'Ollama', baseUrl: 'http://localhost:11434/v1' },
  { name: 'llama.cpp', baseUrl: 'http://localhost:8080/v1' },
  { name: 'LM Studio', baseUrl: 'http://localhost:1234/v1' },
  { name: 'OpenRouter', baseUrl: 'https://openrouter.ai/api/v1', apiKeyEnv: 'OPENROUTER_API_KEY' },
  { name: 'Another address' },
];

function describe({ name, baseUrl = 'any OpenAI-compatible server', apiKeyEnv }: Provider): Line {
  return [span(name.padEnd(17)), muted(apiKeyEnv ? `${baseUrl}, with $${apiKeyEnv}` : baseUrl)];
}

async function askForServer({ screen: { dialogs } }: Controls): Promise<Server | undefined> {
  const provider = await pick(dialogs, 'No model is set yet. Where does yours run?', PROVIDERS, describe);
  if (!provider) return undefined;
  if (provider.baseUrl) return { baseUrl: provider.baseUrl, apiKeyEnv: provider.apiKeyEnv };
  const address = await dialogs.ask('Address:', { placeholder: 'such as http://localhost:8000/v1' });
  if (!address) return undefined;
  const variable = await dialogs.ask("The key's variable:", {
    placeholder: 'its name, such as MY_API_KEY; empty if none is needed',
  });
  const baseUrl = address.includes('://') ? address : `http://${address}`;
  return variable === undefined ? undefined : { baseUrl, apiKeyEnv: variable.replace(/^\$/, '') || undefined };
}

/** False if none was chosen. Unless `asksAlways`, a server's only model is taken unasked. */
async function chooseAmong(
  controls: Controls,
  models: string[],
  asksAlways: boolean,
  server?: Server,
): Promise<boolean> {
  const { dialogs } = controls.screen;
  const current = (name: string): Line => [span(name), muted(name === controls.mode.model ? '  in use' : '')];
  let model = models.length === 1 && !asksAlways ? models[0] : undefined;
  if (!models.length) model = await dialogs.ask("The server lists no models. The model's name:");
  else model ??= await pick(dialogs, 'Which model?', models, current);
  return Boolean(model && (await controls.request({ type: 'use_model', model, server })));
}

/** Sets up a server if there is none, and picks one of its models. Nothing is contacted before the user has chosen it. */
export async function chooseModel(controls: Controls, asksAlways: boolean): Promise<boolean> {
  for (;;) {
    const server = controls.mode.connected ? undefined : await askForServer(controls);
    if (!server && !controls.mode.connected) return false;
    const listed = await controls.request({ type: 'list_models', server });
    if (listed) return chooseAmong(controls, listed.items ?? [], asksAlways, server);
    if (!server) return false;
  }
}
