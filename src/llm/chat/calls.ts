import type { ToolCall } from '../../protocol/messages.ts';
import { parseJson } from '../../text/json.ts';
import { argumentText, normaliseArguments, fieldsOf, stringOf, type Fields } from '../fields.ts';

/** Where servers put the thought signature that they want back on the call. */
const SIGNATURES = ['extra_content', 'thought_signature', 'provider_specific_fields'];

interface Fragment extends ToolCall {
  index: unknown;
  extras: Fields;
  /** Of the arguments, blank space aside. Looking it up there would copy them all for each fragment. */
  lastCharacter: string;
}

function isCompleteJson(call: Fragment): boolean {
  return call.lastCharacter === '}' && parseJson(call.arguments) !== undefined;
}

function restartsArguments(call: Fragment, piece: Fragment): boolean {
  return piece.arguments.trimStart().startsWith('{') && isCompleteJson(call);
}

/** Whether `piece` begins another call, although its index says that it belongs to `call`. */
function beginsAnother(call: Fragment, piece: Fragment): boolean {
  if (!piece.name || !call.name) return false;
  const isBetweenCalls = !call.arguments || isCompleteJson(call);
  if (piece.id && call.id && piece.id !== call.id) return isBetweenCalls || /^\s*(?:\{|$)/.test(piece.arguments);
  if (piece.name !== call.name) return call.arguments ? isBetweenCalls : !call.id || Boolean(piece.id);
  const isRestated = Boolean(call.id) && (call.arguments === '{}' || call.arguments === piece.arguments);
  return restartsArguments(call, piece) && !isRestated;
}

/** Joins the fragments of calls. No one field tells them apart: an index, id or name can be missing or repeated. */
export class CallAssembler {
  characters = 0;
  private readonly calls: Fragment[] = [];

  get count(): number {
    return this.calls.length;
  }

  take(fragment: Fields): void {
    const { name, arguments: args } = fieldsOf(fragment.function);
    const text = argumentText(args);
    const piece: Fragment = {
      index: fragment.index ?? undefined,
      id: typeof fragment.id === 'number' ? String(fragment.id) : stringOf(fragment.id),
      name: stringOf(name),
      arguments: text,
      lastCharacter: text.trimEnd().slice(-1),
      extras: Object.fromEntries(SIGNATURES.flatMap((field) => (fragment[field] ? [[field, fragment[field]]] : []))),
    };
    const call = this.ownerOf(piece);
    if (!call || beginsAnother(call, piece)) {
      this.characters += JSON.stringify(piece).length;
      return void this.calls.push(piece);
    }
    this.characters += piece.arguments.length + (piece.name === call.name ? 0 : piece.name.length);
    call.id ||= piece.id;
    if (piece.name !== call.name) call.name += piece.name;
    // Some send `{}` first and the arguments later, and some send them once more at the end.
    if (!restartsArguments(call, piece)) call.arguments += piece.arguments;
    else if (piece.arguments !== '{}') call.arguments = piece.arguments;
    call.lastCharacter = piece.lastCharacter || call.lastCharacter;
    Object.assign(call.extras, piece.extras);
  }

  /** `extras` has an entry for each call, if any of them carries a signature. */
  finish(wasStopped: boolean): { calls: ToolCall[]; extras?: Fields[] } {
    const real = this.calls.filter((call) => call.name || call.arguments);
    const calls = real.map((call) => ({
      id: call.id,
      name: call.name,
      arguments: normaliseArguments(call.arguments, wasStopped && call === real.at(-1)),
    }));
    const extras = real.map((call) => call.extras);
    return { calls, extras: extras.some((fields) => Object.keys(fields).length) ? extras : undefined };
  }

  private ownerOf({ index, id, name }: Fragment): Fragment | undefined {
    const pick = (calls: Fragment[]): Fragment | undefined =>
      calls.findLast((call) => id && call.id === id) ?? calls.at(-1);
    const atIndex = pick(this.calls.filter((call) => index === undefined || call.index === index));
    if (atIndex || name) return atIndex;
    // A new index with no name: either the name is yet to come, or this server counts fragments and not calls.
    const earlier = pick(this.calls);
    return earlier && (id ? earlier.id === id : !isCompleteJson(earlier)) ? earlier : undefined;
  }
}
