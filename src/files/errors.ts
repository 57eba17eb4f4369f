import { codeOf } from '../text/errors.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'does not exist.',
  ENOTDIR: "can't exist: a part of that path is a file, not a folder.",
  ENOTEMPTY: 'is now a folder with files in it.',
  EACCES: 'is closed to this user: permission denied.',
  EPERM: 'is closed to this user: permission denied.',
  ELOOP: 'is a loop of symbolic links.',
  ENAMETOOLONG: 'is too long for a path.',
  ENOSPC: "can't be written: the disk is full.",
  EDQUOT: "can't be written: the disk quota is used up.",
  EFBIG: "can't be written: it would be over the limit on a file's size (ulimit -f).",
  EROFS: "can't be written: its file system is read-only.",
  ERR_INVALID_ARG_VALUE: 'is not a path: it holds a NUL character.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text. If it is text in another encoding, iconv can convert it.',
};

/** A system's error about a file, as a sentence. */
export function fileError(name: string, error: unknown): unknown {
  const cause = CAUSES[codeOf(error) ?? ''];
  return cause ? new Error(`${name} ${cause}`) : error;
}

/** Runs `work`, and turns a system's error into a sentence about the file `name`. */
export function withFileErrors<Value>(name: string, work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    throw fileError(name, error);
  }
}
