import { tool } from './release';
import { attempt } from '../package/shell';
import { ROOT } from '../support/paths';

/** The keys in `<!-- breaks: KEY -->`, among the upgrade steps of the changelog's "Unreleased". */
function listedIn(changelog: string) {
  const unreleased = changelog.split(/^## /m).find((section) => section.startsWith('Unreleased')) ?? '';
  const steps = unreleased.split(/^### /m).find((section) => section.startsWith('Upgrade steps')) ?? '';
  return [...steps.matchAll(/<!-- breaks: (.+?) -->/g)].map(([, key]) => key);
}

/** What is wrong with the changelog, given the keys of the breaks that there are. */
export function judgeChangelog(changelog: string, breaks: string[]) {
  const listed = listedIn(changelog);
  return [
    ...breaks
      .filter((key) => !listed.includes(key))
      .map((key) => `mend it, or add a step with <!-- breaks: ${key} -->`),
    ...listed.filter((key) => !breaks.includes(key)).map((key) => `${key} is listed, but is not broken`),
  ];
}

/** The keys of what jsii-diff finds between the API of a checkout and today's. */
export async function apiBreaksSince(checkout: string) {
  const { failed, stderr } = await attempt(ROOT, tool('jsii-diff'), [checkout, ROOT, '--error-on=all', '--keys']);
  const keys = [...stderr.matchAll(/^err .* \[(\S+)]$/gm)].map(([, key]) => key);
  if (failed && !keys.length) throw new Error(stderr);
  return [...new Set(keys)];
}
