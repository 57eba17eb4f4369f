// A model for a real llama-server, with no training and no download. It only knows which token follows which, and its
// chat template ends each prompt with the cue of one of three speeches. Any other text costs it a token a byte.
import { gguf, type Tensor } from './gguf.ts';

export const COMMAND = 'echo recited';
export const ANSWER = 'That went well.';
export const THOUGHT = 'Pondering.';
export const NOTES = 'Commands were run.';

const [OPEN, CLOSE] = ['<|im_start|>', '<|im_end|>'];
const SPEECHES = {
  '<|act|>': ['<tool_call>', '\n{"name": "shell_exec"', `, "arguments": {"command": "${COMMAND}"}}\n`, '</tool_call>'],
  '<|answer|>': ['<think>', THOUGHT, '</think>', ...ANSWER.split(/(?<= )/)],
  '<|sum up|>': NOTES.split(/(?<= )/),
};

const TEMPLATE = String.raw`
{%- if tools -%}
  {{ '${OPEN}system\n' + (tools | tojson) + '${CLOSE}\n' }}
{%- endif -%}
{%- for message in messages -%}
  {{ '${OPEN}' + message.role + '\n' }}
  {%- if message.reasoning_content %}<think>{{ message.reasoning_content }}</think>{% endif -%}
  {{ message.content or '' }}
  {%- for call in message.tool_calls or [] -%}
    {{ '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' + (call.function.arguments | tojson) + '}\n</tool_call>' }}
  {%- endfor -%}
  {{ '${CLOSE}\n' }}
{%- endfor -%}
{%- if add_generation_prompt -%}
  {{ '${OPEN}assistant\n' }}
  {%- if not tools or 'write the notes' in (messages[-1].content or '') %}<|sum up|>{% elif messages[-1].role == 'tool' %}<|answer|>{% else %}<|act|>{% endif -%}
{%- endif -%}`;

const WIDTH = 32;
const KINDS = { normal: 1, unknown: 2, control: 3, whole: 4, byte: 6 };

export function reciter() {
  const spoken = Object.values(SPEECHES).flat();
  const named = [OPEN, CLOSE, ...Object.keys(SPEECHES), ...spoken];
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).padStart(2, '0').toUpperCase()}>`);
  const tokens = ['<unk>', ...named, '▁', ...bytes];
  const kindOf = (token: string) => {
    if (token === '<unk>') return KINDS.unknown;
    if (bytes.includes(token)) return KINDS.byte;
    if (token.startsWith('<|')) return KINDS.control;
    return token.startsWith('<') ? KINDS.whole : KINDS.normal;
  };

  const filled = (value: number, ...dimensions: number[]): Tensor => ({
    dimensions,
    values: new Float32Array(dimensions.reduce((size, length) => size * length)).fill(value),
  });
  // A named token has an axis of its own, and all others share the first.
  const axisOf = (token: string) => named.indexOf(token) + 1;
  const [embedding, output] = [filled(0, WIDTH, tokens.length), filled(0, WIDTH, tokens.length)];
  tokens.forEach((token, row) => (embedding.values[row * WIDTH + axisOf(token)] = 1));
  for (const [cue, speech] of Object.entries(SPEECHES)) {
    let before = cue;
    for (const token of [...speech, CLOSE]) {
      output.values[tokens.indexOf(token) * WIDTH + axisOf(before)] = 50;
      before = token;
    }
  }
  const idleLayer = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  const norms = ['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'];

  return gguf(
    {
      'general.architecture': ['string', 'llama'],
      'llama.block_count': ['uint32', 1],
      'llama.context_length': ['uint32', 32_768],
      'llama.embedding_length': ['uint32', WIDTH],
      'llama.feed_forward_length': ['uint32', WIDTH],
      'llama.attention.head_count': ['uint32', 1],
      'llama.attention.layer_norm_rms_epsilon': ['float32', 1e-6],
      'tokenizer.chat_template': ['string', TEMPLATE],
      'tokenizer.ggml.model': ['string', 'llama'],
      'tokenizer.ggml.tokens': ['string', tokens],
      'tokenizer.ggml.token_type': ['int32', tokens.map(kindOf)],
      'tokenizer.ggml.eos_token_id': ['uint32', tokens.indexOf(CLOSE)],
      'tokenizer.ggml.add_bos_token': ['bool', false],
    },
    {
      'token_embd.weight': embedding,
      'output.weight': output,
      ...Object.fromEntries(norms.map((name) => [`${name}.weight`, filled(1, WIDTH)])),
      ...Object.fromEntries(idleLayer.map((name) => [`blk.0.${name}.weight`, filled(0, WIDTH, WIDTH)])),
    },
  );
}
