import { once } from 'node:events';
import { createServer } from 'node:net';
import { freePort } from './support/free-port';

test('no port is given twice, or is one that the kernel hands out, and each can be listened on', async () => {
  const ports = await Promise.all(Array.from({ length: 300 }, freePort));

  expect(new Set(ports).size).toBe(300);
  expect(Math.max(...ports)).toBeLessThan(32768);
  for (const port of ports) {
    const server = createServer().listen(port, '127.0.0.1');
    await once(server, 'listening');
    server.close();
  }
});
