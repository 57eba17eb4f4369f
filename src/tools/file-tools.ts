import type { Tool } from './tool.ts';

/** SEAM */
export const FILE_TOOLS: Tool[] = [];
