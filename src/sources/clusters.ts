import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { SCALE_SET } from './charts/scale-set';
import { valueAt } from './data';
import { isRunnerObject } from './files/unread';
import { Release, valuesOf } from './helm/release';
import { Source } from './source';
import { groupBy } from '../manifests/values';

/** A release or a pool, as far as it shows which cluster it is in. */
interface Member {
  readonly source: Source;
  /** The parts of the path of the file from which it is deployed. */
  readonly path: string[];
  /** What no other member in its cluster has. */
  readonly identity: string;
  readonly cluster?: string;
}

export interface Clusters {
  /** One of the things that cannot be in one cluster with the others. */
  readonly source: Source;
  /** The folders or files to take one at a time. A single one is a file that deploys to several clusters. */
  readonly paths: string[];
}

/** Whether what was found in folders is of several clusters: it has a controller or a pool twice, or says so. */
export function severalClusters(releases: Release[], objects: Source[]): Clusters | undefined {
  const pools = objects.filter(({ value }) => isRunnerObject(value));
  const members = [
    ...releases.map((release) => memberOf(release.origin, identityOf(release))),
    ...pools.map((pool) => {
      const { kind, metadata } = pool.value;
      return memberOf(pool, `${kind} ${metadata?.namespace} ${metadata?.name}`);
    }),
  ].filter(({ source }) => source.isFound);
  const odd = memberOfOtherCluster(members);
  if (!odd) return undefined;
  const isShownAbsolute = isAbsolute(odd.source.file);
  const paths = split(members, 1).map((path) => (isShownAbsolute ? path : relative('.', path)));
  return { source: odd.source, paths };
}

function memberOf(source: Source, identity: string): Member {
  const path = resolve(source.entry ?? source.file).split(sep);
  // Flux's own layout has a folder for each cluster.
  const at = path.lastIndexOf('clusters');
  const folder = at >= 0 && at < path.length - 2 ? path[at + 1] : undefined;
  const isShared = /^(_?base|common|shared)$/.test(folder ?? '');
  return { source, path, identity, cluster: source.cluster ?? (isShared ? undefined : folder) };
}

function identityOf(release: Release): string {
  const { value } = valuesOf(release);
  if (release.chart !== SCALE_SET) {
    const scope = ['flags.watchSingleNamespace', 'scope.watchNamespace']
      .map((key) => valueAt(value, key))
      .find(Boolean);
    const isOwnNamespace = valueAt(value, 'scope.singleNamespace') || value.clusterScoped === false;
    return `${release.chart.name} ${scope ?? (isOwnNamespace ? release.namespace : '')}`;
  }
  const name = value.runnerScaleSetName || (release.name ?? release.suggestedName);
  return `${SCALE_SET.name} ${value.namespaceOverride || release.namespace} ${name}`;
}

/** Two equal members in one file are a mistake, not two clusters. */
function memberOfOtherCluster(members: Member[]): Member | undefined {
  const placed = members.filter(({ cluster }) => cluster);
  const elsewhere = placed.find(({ cluster }) => cluster !== placed[0].cluster);
  const twins = [...groupBy(members, ({ identity }) => identity).values()].map(([first, ...later]) =>
    later.find(({ path }) => path.join(sep) !== first.path.join(sep)),
  );
  return twins.find(Boolean) ?? elsewhere;
}

/** The fewest folders and files of which each holds one cluster. All members share the first `depth` parts of a path. */
function split(members: Member[], depth: number): string[] {
  const [{ path }] = members;
  if (depth === path.length || !memberOfOtherCluster(members)) return [join(path[0] || sep, ...path.slice(1, depth))];
  return [...groupBy(members, (member) => member.path[depth]).values()].flatMap((group) => split(group, depth + 1));
}
