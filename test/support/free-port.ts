import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

/** Below the ports that the kernel gives to outgoing connections and to `listen(0)`: from 32768, or 49152 on macOS. */
const [FIRST_PORT, PORTS] = [12000, 10000];

async function tryListening(port: number) {
  const server = createServer().listen(port, '127.0.0.1').unref();
  return once(server, 'listening').then(
    () => server,
    () => undefined,
  );
}

/**
 * A loopback port for another program, which stays free however long that program takes to start. This process keeps
 * listening on a partner port, which tells every other test that the first one is taken.
 */
export async function freePort() {
  for (let tries = 0; tries < 1000; tries++) {
    const port = FIRST_PORT + randomInt(PORTS);
    const server = (await tryListening(port + PORTS)) && (await tryListening(port));
    if (!server) continue;
    await once(server.close(), 'close');
    return port;
  }
  throw new Error(`no free loopback port from ${FIRST_PORT} to ${FIRST_PORT + PORTS}`);
}
