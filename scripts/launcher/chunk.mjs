/** As `Module.wrap` does, which would cost the launch one more of Node's modules. */
export const asFunction = (source) => `(function (exports, require, module, __filename, __dirname) {${source}\n});`;
