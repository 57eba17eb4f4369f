import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from './http.ts';

/** A web server on loopback, which ends with the test and keeps the requests that it got. */
export async function site(respond: (response, url: URL) => unknown) {
  const requests: { method?: string; url: URL; headers: object; body: string }[] = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url!, `http://${request.headers.host}`);
    requests.push({ method: request.method, url, headers: request.headers, body: await text(request) });
    respond(response, url);
  });
  const host = `127.0.0.1:${await listen(server)}`;
  const close = () => server.close().closeAllConnections();
  return { host, url: `http://${host}`, requests, close };
}

export const serve =
  (type: string, body: string | Buffer, status = 200, headers = {}) =>
  (response) =>
    response.writeHead(status, { 'content-type': type, ...headers }).end(body);

export const serveJson = (body: unknown, status?: number) => serve('application/json', JSON.stringify(body), status);
export const redirectTo = (location: string) => serve('text/plain', '', 302, { location });
