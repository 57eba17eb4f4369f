const STUB = '\0lazy:';

/** Gives a library that Wilk's own code takes by `require` a chunk of its own, which is read only by that call. */
export const lazyLibraries = {
  name: 'lazy-libraries',
  async resolveId(name, importer, { kind }) {
    if (kind !== 'require-call' || importer.includes('/node_modules/')) return null;
    if (importer.startsWith(STUB)) return { id: name, external: 'absolute' };
    const fileName = `${name.replaceAll('/', '-')}.cjs`;
    const { id } = await this.resolve(name, importer, { kind: 'import-statement' });
    this.emitFile({ type: 'chunk', id, fileName, preserveSignature: 'strict' });
    return STUB + fileName;
  },
  load: (id) => (id.startsWith(STUB) ? `module.exports = require('./${id.slice(STUB.length)}').default;` : null),
};
