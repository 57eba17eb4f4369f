import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PackedList } from '../../src/journal/packed-list.ts';

test('holds what an array would, however it is read and changed', () => {
  const item = fc.record({ text: fc.string({ unit: 'binary' }), count: fc.integer() }, { noNullPrototype: true });
  const holds = (length: number, changes: [number, object][]) => {
    const plain: object[] = Array.from({ length }, (_, count) => ({ count }));
    const list = new PackedList<object>();
    for (const each of plain) list.add(each);
    for (const [place, each] of changes) {
      const index = place % length;
      expect(list.at(index)).toEqual(plain[index]);
      list.set(index, (plain[index] = each));
      expect(list.add(each)).toBe(plain.push(each) - 1);
    }
    expect(JSON.stringify([...list])).toBe(JSON.stringify(plain));
    expect([list.at(-1), list.at(plain.length)]).toEqual([undefined, undefined]);
  };
  const changes = fc.array(fc.tuple(fc.nat(), item), { maxLength: 60, size: 'max' });
  fc.assert(fc.property(fc.constantFrom(1, 255, 256, 2048, 6000), changes, holds), { numRuns: 30 });
});
