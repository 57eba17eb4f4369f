import type { default as MarkdownIt } from 'markdown-it';

const SPECIAL_NAME = /__[a-z][a-z\d_]*?__(?![\p{L}\d_])/uy;

/** A markdown-it plugin. CommonMark reads `pkg/__init__.py` as bold text, where a programmer means a name. */
export function keepUnderscores(parser: InstanceType<typeof MarkdownIt>): void {
  parser.inline.ruler.before('emphasis', 'special_name', (state, isSilent) => {
    SPECIAL_NAME.lastIndex = state.pos;
    const [name] = SPECIAL_NAME.exec(state.src) ?? [];
    if (!name || state.pos + name.length > state.posMax) return false;
    if (!isSilent) state.pending += name;
    state.pos += name.length;
    return true;
  });
}
