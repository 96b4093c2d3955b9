import { createInterface } from 'node:readline';
import { print } from './output';
import { Removal } from '../../cluster/change/removal';
import { titleOf } from '../../fleet/objects';

export function printKept({ kept }: Removal): void {
  for (const { reason, objects } of kept) print([`Keep (${reason})`, ...objects.map(titleOf)].join('\n     '));
}

/** Throws `outcome` unless the answer is yes. */
export async function confirm(question: string, outcome: string): Promise<void> {
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin });
  const { value: answer } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (!process.stdin.isTTY) process.stderr.write('\n');
  if (!/^y(es)?$/i.test(answer?.trim() ?? '')) throw new Error(`${outcome}; answer "yes", or pass --yes`);
}
