import type { ProviderData } from '../protocol/messages.ts';
import { ignoredCacheMark } from './caching.ts';
import type { ModelError } from './errors.ts';
import { detectQuirk, isStaleSignature, type Quirks } from './quirks.ts';
import type { Completion, ModelRequest } from './transport.ts';

/** Servers word it in too many ways to list, so any plain refusal of a request with images may be about them. */
function mayConcernImages({ kind, details: { status, raw = '' } }: ModelError): boolean {
  const namesThem = /image|vision|multi.?modal|mmproj/i.test(raw);
  return kind === 'refused' || status === 413 || (namesThem && ['unavailable', 'address', 'model'].includes(kind));
}

/** What a model's refusals have taught about the requests that it takes. */
export class Adaptations {
  quirks: Quirks = new Set();
  /** Reasoning whose signature no longer holds, as after a compaction. */
  readonly stale = new WeakSet<ProviderData>();
  /** By file. Leaving out only these keeps the earlier requests' bytes, and one bad image from costing the rest. */
  readonly refusedImages = new Set<string>();
  private readonly acceptedImages = new Set<string>();

  constructor(private readonly onLoss: (what: 'tools' | 'images') => void) {}

  /** True if the request is worth sending again. Adds to `withheld` the images to try it without. */
  afterRefusal(error: ModelError, sent: ModelRequest, withheld: Set<string>): boolean {
    return this.dropSignatures(error, sent) || this.addQuirk(error, sent) || this.dropImages(error, sent, withheld);
  }

  /** Images count as refused only once the request has passed without them. */
  afterReply({ usage }: Completion, sent: ModelRequest, withheld: ReadonlySet<string>): void {
    for (const file of sent.imageData.keys()) this.acceptedImages.add(file);
    for (const file of withheld) this.refusedImages.add(file);
    if (withheld.size) this.onLoss('images');
    if (usage && ignoredCacheMark(sent, usage)) this.quirks = new Set([...this.quirks, 'movingCacheMarks']);
  }

  private dropSignatures(error: ModelError, { messages }: ModelRequest): boolean {
    if (!isStaleSignature(error)) return false;
    const signed = messages.flatMap((message) => (message.role === 'assistant' && message.providerData) || []);
    const fresh = signed.filter((data) => !this.stale.has(data));
    for (const data of fresh) this.stale.add(data);
    return fresh.length > 0;
  }

  /** `sent.quirks` may be behind `this.quirks`, when another agent was refused at the same time. */
  private addQuirk(error: ModelError, sent: ModelRequest): boolean {
    const quirk = detectQuirk(error, sent);
    if (quirk === 'noTools' && !this.quirks.has(quirk)) this.onLoss('tools');
    if (quirk) this.quirks = new Set([...this.quirks, quirk]);
    return quirk !== undefined;
  }

  /** The new ones first, and then all. */
  private dropImages(error: ModelError, { imageData }: ModelRequest, withheld: Set<string>): boolean {
    if (!imageData.size || !mayConcernImages(error)) return false;
    const fresh = [...imageData.keys()].filter((file) => !this.acceptedImages.has(file));
    for (const file of fresh.length ? fresh : imageData.keys()) withheld.add(file);
    return true;
  }
}
