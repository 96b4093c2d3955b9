import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Answer, Call } from '../../../cluster/support/github';

/** A token that is good for a day. Clients read its expiry, and cannot check its signature. */
export function newToken() {
  return [{ typ: 'JWT', alg: 'HS256' }, { exp: Math.floor(Date.now() / 1000) + 86400, jti: randomUUID() }, 'signature']
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
}

export function listOf(value: object[]): Answer {
  return [200, { count: value.length, value }];
}

/** Holds a long poll until `news` gives an answer, or for that many seconds. */
export async function longPoll({ isOpen }: Call, seconds: number, news: () => Answer | undefined): Promise<Answer> {
  const deadline = Date.now() + seconds * 1000;
  while (isOpen() && Date.now() < deadline) {
    const answer = news();
    if (answer) return answer;
    await sleep(25);
  }
  return [202];
}
