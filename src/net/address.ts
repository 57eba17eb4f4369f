const LOOPBACK = /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])$/;
const PRIVATE_IP =
  /^(?:(?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01])|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.\d+\.\d+|\[f[cd]\w\w:.*)$/;
const PRIVATE_NAME = /^[\w-]+$|\.(?:local|lan|internal|home\.arpa)$/;

export function isLoopback({ hostname }: URL): boolean {
  return LOOPBACK.test(hostname);
}

/** On this machine or its own network, judged by the address as written. No name is looked up. */
export function isLocal(url: URL): boolean {
  return isLoopback(url) || PRIVATE_IP.test(url.hostname) || PRIVATE_NAME.test(url.hostname);
}
