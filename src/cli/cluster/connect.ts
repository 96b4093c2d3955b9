import { statSync } from 'node:fs';
import { report } from './output';
import { place, readBundle } from '../../cluster/change/manifests';
import { Cluster } from '../../cluster/client/cluster';
import { ClusterOptions } from '../../cluster/client/kubectl';
import { KubeObject } from '../../fleet/objects';

export interface Connected {
  readonly cluster: Cluster;
  readonly context: string;
  /** Each in the namespace that it has in this cluster. */
  readonly manifests: readonly KubeObject[];
  /** One file may hold a part of a pool's objects; a folder holds them all. */
  readonly isWhole: boolean;
}

export async function connectWith(directory: string, options: ClusterOptions): Promise<Connected> {
  const contexts = new Set(options.context ? [options.context] : []);
  const objects = readBundle(directory, report, { onContext: (name) => contexts.add(name) });
  const [chosen, other] = contexts;
  if (other) {
    const fix = options.context ? 'leave out --context' : 'synthesise again';
    throw new Error(`nothing was changed: ${directory} belongs to the context ${other}, not to ${chosen}; ${fix}`);
  }
  const cluster = await Cluster.connect({ ...options, context: chosen });
  const [context, manifests] = await Promise.all([cluster.contextName(), place(cluster, objects, report)]);
  return { cluster, context, manifests, isWhole: directory !== '-' && statSync(directory).isDirectory() };
}
