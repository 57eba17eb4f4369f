import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import { formatBytes } from '../text/format.ts';

function unshown(what: string, base64: string): string {
  return `[${what}, ${formatBytes(Buffer.byteLength(base64, 'base64'))}, not shown]`;
}

function blockText(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
    case 'audio':
      return unshown(block.mimeType, block.data);
    case 'resource_link':
      return `[${block.name}: ${block.uri}]`;
    case 'resource': {
      const { resource } = block;
      return 'text' in resource ? `[${resource.uri}]\n${resource.text}` : unshown(resource.uri, resource.blob);
    }
  }
}

/** A tool's result as the text that a model gets. */
export function resultText({ content, structuredContent }: CallToolResult): string {
  return !content.length && structuredContent ? JSON.stringify(structuredContent) : content.map(blockText).join('\n');
}
