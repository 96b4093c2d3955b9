import { resolve, sep } from 'node:path';
import { Release, valuesOf } from './release';
import { groupBy } from '../../manifests/values';
import { SCALE_SET } from '../charts/scale-set';

/** Names the pools that nothing else names after their key, file or folder, unless the user has given just one. */
export function withSuggestedNames(releases: Release[]): Release[] {
  const pools = releases.filter(({ chart }) => chart === SCALE_SET);
  const unnamed = pools.filter(
    (one) => (one.origin.isFound || pools.length > 1) && !one.name && !valuesOf(one).value.runnerScaleSetName,
  );
  const names = new Map<Release, string>();
  const assign = (group: Release[], length: number): void => {
    for (const [name, same] of groupBy(group, (release) => wordsOf(release).slice(-length).join('-'))) {
      if (same.length > 1 && same.some((release) => wordsOf(release).length > length)) assign(same, length + 1);
      else for (const release of same) names.set(release, name);
    }
  };
  assign(unnamed, 1);
  return releases.map((release) => (names.get(release) ? { ...release, suggestedName: names.get(release) } : release));
}

/** The parts of where a release stands, without those that any release could have. */
function wordsOf({ origin }: Release): string[] {
  const file = resolve(origin.entry ?? origin.file).replace(/\.(ya?ml|json)$/i, '');
  return [...file.split(sep), ...origin.locate([]).path.map(String)]
    .map((part) => part.toLowerCase().split(/[^a-z\d]+/))
    .map((words) => words.filter((word) => word && word !== 'values').join('-'))
    .filter((part) => part && !['helm', 'chart', SCALE_SET.name].includes(part));
}
