import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Addresses in the node's network, which has no link to any other. Each name under `.test` leads to the node's. */
export const { NODE_ADDRESS, API_SERVER_ADDRESS, GITHUB_NETWORK, DOCKER_HUB, DOCKER_HUB_ADDRESS } = Object.fromEntries(
  readFileSync(join(__dirname, 'addresses.env'), 'utf8')
    .split('\n')
    .map((line) => line.split('=')),
) as Record<string, string>;

/** Each stand-in for GitHub takes one of these, because `config.sh` calls port 443 whatever its URL says. */
export const GITHUB_ADDRESSES = Array.from({ length: 30 }, (_, index) => `${GITHUB_NETWORK}.${index + 1}`);

/** For a certificate, so that it covers a domain's sites and every stand-in for GitHub. */
export function namesUnder(domain: string) {
  return [`DNS:*.${domain}`, ...[NODE_ADDRESS, ...GITHUB_ADDRESSES].map((address) => `IP:${address}`)].join();
}
