import { rootCertificates } from 'node:tls';
import type { Dispatcher, RequestInit, Response } from 'undici';
import { bundled } from '../../bundled';

const { EnvHttpProxyAgent, fetch } = bundled('undici');

/** How a server is reached. */
export interface Network {
  /** What is unset here comes from `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`. */
  readonly proxy?: { readonly httpProxy?: string; readonly httpsProxy?: string; readonly noProxy?: string };
  /** Certificates in PEM to trust beside the public ones, in place of `NODE_EXTRA_CA_CERTS`. */
  readonly ca?: string;
}

/** A `fetch` that gives up after some seconds. Its errors quote no header and no proxy, which may hold credentials. */
export function fetchThrough(network: Network, seconds: number): (url: string, init: RequestInit) => Promise<Response> {
  const dispatcher = dispatcherOf(network);
  return (url, init) =>
    fetch(url, { ...init, dispatcher, signal: AbortSignal.timeout(seconds * 1000) }).catch((error) => {
      let root = error;
      while (root.cause) root = root.cause;
      // undici aborts a request for which the proxy opens no tunnel.
      const reason = root.code === 'UND_ERR_ABORTED' ? 'the proxy refused' : (error.cause?.code ?? error.name);
      throw new Error(`cannot reach GitHub at ${new URL(url).origin} (${reason})`);
    });
}

function dispatcherOf({ proxy, ca }: Network): Dispatcher {
  const tls = ca ? { ca: [...rootCertificates, ca] } : undefined;
  try {
    return new EnvHttpProxyAgent({ ...proxy, connect: tls, proxyTls: tls });
  } catch {
    throw new Error('the address of a proxy, as in HTTPS_PROXY, must look like http://proxy.example.com:3128');
  }
}
