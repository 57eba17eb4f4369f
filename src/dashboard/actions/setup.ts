import { muted, span, type Line } from '../../../widgets/text/line.ts';
import { SETTINGS } from '../../config/settings.ts';
import type { IntentOf } from '../../protocol/intents.ts';
import type { Controls } from '../controls.ts';
import { pick } from '../input/dialogs.ts';
import type { SessionScreen } from '../session-screen.ts';

type Server = NonNullable<IntentOf<'use_model'>['server']>;

interface Provider extends Partial<Server> {
  name: string;
  /** Another agent, which brings its own model. */
  agent?: string;
}

const PROVIDERS: Provider[] = [
  { name: 'OpenAI', baseUrl: 'https://api.openai.com/v1', apiKeyEnv: 'OPENAI_API_KEY' },
  { name: 'Ollama', baseUrl: 'http://localhost:11434/v1' },
  { name: 'llama.cpp', baseUrl: 'http://localhost:8080/v1' },
  { name: 'LM Studio', baseUrl: 'http://localhost:1234/v1' },
  { name: 'OpenRouter', baseUrl: 'https://openrouter.ai/api/v1', apiKeyEnv: 'OPENROUTER_API_KEY' },
  { name: 'Anthropic', baseUrl: 'https://api.anthropic.com/v1', apiKeyEnv: 'ANTHROPIC_API_KEY' },
  { name: 'Gemini', baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai', apiKeyEnv: 'GEMINI_API_KEY' },
  { name: 'Another address' },
];

function describe({ name, baseUrl = 'any OpenAI-compatible server', apiKeyEnv, agent }: Provider): Line {
  if (agent) return [span(name.padEnd(17)), muted('an agent that you have, with its own login')];
  return [span(name.padEnd(17)), muted(apiKeyEnv ? `$${apiKeyEnv} at ${baseUrl}` : baseUrl)];
}

const FIELDS = {
  base_url: {
    label: 'Address:',
    placeholder: 'such as http://localhost:8000/v1',
    read: (typed: string) => (typed.includes('://') ? typed : `http://${typed}`),
  },
  api_key_env: {
    label: "The key's variable:",
    placeholder: 'its name, such as MY_API_KEY; empty if none is needed',
    read: (typed: string) => typed.replace(/^\$/, ''),
  },
};

/** Asks again, with the text kept, until it is a value that the setting allows. */
async function askSetting(screen: SessionScreen, key: keyof typeof FIELDS, initial = ''): Promise<string | undefined> {
  const { label, placeholder, read } = FIELDS[key];
  const typed = await screen.dialogs.ask(label, { placeholder, initial });
  if (!typed || SETTINGS[key].schema.safeParse(read(typed)).success) return typed && read(typed);
  screen.flash = `That must be ${SETTINGS[key].allowed}.`;
  return askSetting(screen, key, typed);
}

/** `last` is the server that was just tried, whose address is offered again. */
async function askForServer(controls: Controls, last?: Server): Promise<Server | { agent: string } | undefined> {
  const { screen } = controls;
  const agents = (await controls.agentsAtHand()).map(({ name, title }): Provider => ({ name: title, agent: name }));
  const question = agents.length
    ? 'Who does the work: an agent, or a model?'
    : 'No model is set yet. Where does yours run?';
  const provider = await pick(screen.dialogs, question, [...agents, ...PROVIDERS], describe);
  if (!provider) return undefined;
  if (provider.agent) return { agent: provider.agent };
  if (provider.baseUrl) return { baseUrl: provider.baseUrl, apiKeyEnv: provider.apiKeyEnv };
  const baseUrl = await askSetting(screen, 'base_url', last?.baseUrl);
  if (!baseUrl) return undefined;
  const variable = await askSetting(screen, 'api_key_env');
  return variable === undefined ? undefined : { baseUrl, apiKeyEnv: variable || undefined };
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
  for (let server: Server | undefined; ;) {
    const chosen = controls.mode.connected ? undefined : await askForServer(controls, server);
    if (chosen && 'agent' in chosen) return Boolean(await controls.request({ type: 'use_agent', name: chosen.agent }));
    server = chosen;
    if (!server && !controls.mode.connected) return false;
    const listed = await controls.request({ type: 'list_models', server });
    if (listed) return chooseAmong(controls, listed.items ?? [], asksAlways, server);
    if (!server) return false;
  }
}

/** `/model`. A profile brings its own server; after any other name, one may still have to be set up. */
export async function switchModel(controls: Controls, model: string): Promise<void> {
  const reply = model ? await controls.request({ type: 'use_model', model }) : undefined;
  if (reply?.text) controls.screen.take({ kind: 'notice', level: 'warning', text: reply.text });
  if (!model || !controls.mode.connected) await chooseModel(controls, true);
}
