import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { API_SERVER_ADDRESS } from '../machine/addresses';

/** A file in the running node's /node. */
export function nodeFile(...path: string[]) {
  if (!process.env.REAL_NODE) throw new Error('run this through test/node/on-node.ts, as `npm run test:node` does');
  return join(process.env.REAL_NODE, ...path);
}

const [TOKEN] = readFileSync(nodeFile('tokens.csv'), 'utf8').split(',');

/** Runs kubectl as the administrator, without blocking the servers in this process. A failure throws all its output. */
export async function kubectl(args: string[], input = '') {
  const running = promisify(execFile)('kubectl', args, { maxBuffer: Infinity });
  running.child.stdin!.on('error', () => undefined).end(input);
  const { stdout } = await running.catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout.trim();
}

export function apply(items: object[]) {
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  return kubectl(['apply', '--server-side', '--force-conflicts', '--validate=strict', '-f', '-'], list);
}

/** Calls the API server directly, which is cheap enough to poll with. Gives the reply's text. */
export async function request(method: string, path: string, body?: object) {
  const response = await fetch(`https://${API_SERVER_ADDRESS}${path}`, {
    method,
    headers: { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json', connection: 'close' },
    body: body && JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw Object.assign(new Error(`${method} ${path}: ${text}`), { status: response.status });
  return text;
}

export async function get(path: string) {
  return JSON.parse(await request('GET', path));
}
