import { version } from '../../package.json';

export const WILK_VERSION: string = version;

/** Of the journal. A release that changes what an event means raises it and migrates the older ones. */
export const JOURNAL_VERSION = 3;

/** Of `--json` and `tasks export`. */
export const OUTPUT_VERSION = 1;
