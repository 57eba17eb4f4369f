import { MIMEType } from 'node:util';
import { download, type Download, type DownloadOptions } from './download.ts';
import { pageText, withoutMarkup } from './html.ts';

export interface Page {
  /** Where the redirects ended. */
  url: URL;
  title: string;
  text: string;
  bytes: number;
  isCut: boolean;
}

export interface PageOptions<Refusal> extends Pick<DownloadOptions, 'env' | 'signal' | 'timeoutMs' | 'onProgress'> {
  /** Called before each request. If it gives a refusal, the fetch ends with that. */
  beforeVisit(url: URL, from?: URL): Promise<Refusal | undefined>;
}

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const TEXT = /^\s*(?:text\/|application\/(?:[\w.-]+\+)?(?:json|xml|javascript|(?:x-)?yaml|toml|x-sh)\s*(?:;|$))/i;
const ACCEPT = 'text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5';

function webAddress(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  const which = base ? `${base.host} redirects to "${text}", which` : `"${text}"`;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`${which} does not begin with http:// or https://.`);
  // In `https://example.com@elsewhere.org`, the host is not the one that a person reads.
  if (url.username || url.password) throw new Error(`${which} holds a login, so it is not fetched.`);
  url.hash = '';
  return url;
}

function typeOf({ headers }: Pick<Download, 'headers'>): string {
  return headers.get('content-type') ?? 'text/plain';
}

async function pageOf(url: URL, response: Download): Promise<Page> {
  const { ok, status, bytes, isCut } = response;
  if (!ok) throw new Error(`${url.href} answered HTTP ${status}.`);
  if (!TEXT.test(typeOf(response))) throw new Error(`${url.href} is ${typeOf(response)}, and only text can be read.`);
  const { subtype, params } = new MIMEType(typeOf(response));
  const source = new TextDecoder(params.get('charset') ?? 'utf-8').decode(bytes);
  const page = { url, bytes: bytes.length, isCut };
  if (!subtype.includes('html')) return { ...page, title: '', text: source };
  const [, title = ''] = /<title[^<>]*>([^<]*)/i.exec(source) ?? [];
  return { ...page, title: await withoutMarkup(title), text: await pageText(source, url) };
}

/** A page as readable text. Throws an error for the user if it can't be fetched. */
export async function fetchPage<Refusal>(
  address: string,
  options: PageOptions<Refusal>,
): Promise<Page | { refusal: Refusal }> {
  let url = webAddress(address);
  let from: URL | undefined;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const refusal = await options.beforeVisit(url, from);
    if (refusal) return { refusal };
    const response = await download(url, {
      ...options,
      headers: { accept: ACCEPT },
      wants: (head) => head.ok && TEXT.test(typeOf(head)),
    });
    const location = REDIRECTS.includes(response.status) && response.headers.get('location');
    if (!location) return pageOf(url, response);
    [from, url] = [url, webAddress(location, url)];
  }
  throw new Error(`${address} redirects more than ${MAX_REDIRECTS} times.`);
}
