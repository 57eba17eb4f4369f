import { deflateRawSync, inflateRawSync } from 'node:zlib';

const PAGE_ITEMS = 256;
const OPEN_PAGES = 8;

/**
 * A long list of JSON values in little memory: all but the pages that were used last are held compressed. An item may
 * be a copy of what was put, so a change to it counts only if it is `set` again.
 */
export class PackedList<Item> {
  length = 0;
  /** Undefined for a page that has changed since it was last packed. */
  private readonly packed: (string | undefined)[] = [];
  /** By page number, the least recently used first. */
  private readonly open = new Map<number, Item[]>();
  private latest = { number: -1, items: [] as Item[] };

  at(index: number): Item | undefined {
    return index >= 0 && index < this.length ? this.pageOf(index)[index % PAGE_ITEMS] : undefined;
  }

  set(index: number, item: Item): void {
    this.pageOf(index)[index % PAGE_ITEMS] = item;
    this.packed[this.latest.number] = undefined;
  }

  /** Returns the item's index. */
  add(item: Item): number {
    this.set(this.length, item);
    return this.length++;
  }

  *[Symbol.iterator](): Generator<Item> {
    for (let index = 0; index < this.length; index += PAGE_ITEMS) yield* this.pageOf(index);
  }

  private pageOf(index: number): Item[] {
    const number = Math.floor(index / PAGE_ITEMS);
    if (number === this.latest.number) return this.latest.items;
    const items = this.open.get(number) ?? this.unpack(number);
    this.open.delete(number);
    this.open.set(number, items);
    if (this.open.size > OPEN_PAGES) this.packOldest();
    this.latest = { number, items };
    return items;
  }

  private unpack(number: number): Item[] {
    const page = this.packed[number];
    return page ? (JSON.parse(inflateRawSync(Buffer.from(page, 'latin1')).toString()) as Item[]) : [];
  }

  /** As a string, since zlib's result keeps a much larger buffer alive. */
  private packOldest(): void {
    const [[number, items] = []] = this.open;
    if (number === undefined) return;
    this.packed[number] ??= deflateRawSync(JSON.stringify(items)).toString('latin1');
    this.open.delete(number);
  }
}
