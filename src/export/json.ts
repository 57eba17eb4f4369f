import type { Archive } from '../client/archive.ts';
import { publicNode, publicSession } from '../report/public-json.ts';

/** The JSON export, a node at a time. */
export function* exportedJson(archive: Archive): Generator<string> {
  const { state } = archive.view;
  const [before, after] = JSON.stringify(publicSession(state), null, 2).split('\n  "nodes": []');
  yield `${before}\n  "nodes": [`;
  let comma = '';
  for (const node of state.tree.nodes.values()) {
    const json = JSON.stringify(publicNode(node, archive.read(node, 'toolArgs')), null, 2);
    yield `${comma}\n${json}`.replaceAll('\n', '\n    ');
    comma = ',';
  }
  yield `${comma && '\n  '}]${after}\n`;
}
