import { fileEdit } from './files/edit.ts';
import { fileRead } from './files/read.ts';
import { fileSearch } from './files/search.ts';
import { fileWrite } from './files/write.ts';
import type { Tool } from './tool.ts';

export const FILE_TOOLS: Tool[] = [fileRead, fileWrite, fileEdit, fileSearch];
