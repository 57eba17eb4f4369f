// Writes version 3 of GGUF, llama.cpp's model file: a header of typed values, a table of tensors, and their data.

const TYPES = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const ALIGNMENT = 32;

export type Value = [type: Exclude<keyof typeof TYPES, 'array'>, value: unknown];
export interface Tensor {
  /** Columns first. */
  dimensions: number[];
  values: Float32Array;
}

class Writer {
  readonly parts: Buffer[] = [];
  length = 0;

  bytes(part: Buffer) {
    this.parts.push(part);
    this.length += part.length;
  }
  number(method: string, size: number, value) {
    const part = Buffer.alloc(size);
    part[method](value);
    this.bytes(part);
  }
  uint32 = (value) => this.number('writeUInt32LE', 4, value);
  int32 = (value) => this.number('writeInt32LE', 4, value);
  float32 = (value) => this.number('writeFloatLE', 4, value);
  bool = (value) => this.number('writeUInt8', 1, Number(value));
  uint64 = (value) => this.number('writeBigUInt64LE', 8, BigInt(value));
  string(text) {
    this.uint64(Buffer.byteLength(text));
    this.bytes(Buffer.from(text));
  }
  typed([type, value]: Value) {
    if (Array.isArray(value)) this.uint32(TYPES.array);
    this.uint32(TYPES[type]);
    if (Array.isArray(value)) this.uint64(value.length);
    for (const item of [value].flat()) this[type](item);
  }
  align() {
    this.bytes(Buffer.alloc((ALIGNMENT - (this.length % ALIGNMENT)) % ALIGNMENT));
  }
}

export function gguf(header: Record<string, Value>, tensors: Record<string, Tensor>) {
  const [file, data] = [new Writer(), new Writer()];
  file.bytes(Buffer.from('GGUF'));
  file.uint32(3);
  for (const table of [tensors, header]) file.uint64(Object.keys(table).length);
  for (const [key, value] of Object.entries(header)) {
    file.string(key);
    file.typed(value);
  }
  for (const [name, { dimensions, values }] of Object.entries(tensors)) {
    file.string(name);
    file.uint32(dimensions.length);
    dimensions.forEach(file.uint64);
    file.uint32(0); // 32-bit floats
    file.uint64(data.length);
    data.bytes(Buffer.from(values.buffer));
    data.align();
  }
  file.align();
  return Buffer.concat([...file.parts, ...data.parts]);
}
