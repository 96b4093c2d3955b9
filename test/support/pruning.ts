import { identityOf } from '../../src/fleet/objects';
import { Api } from '../cluster/support/api';

export type Tool = 'Argo CD' | 'Flux';

export const syncOptionsOf = (object: any): string[] =>
  object.metadata.annotations?.['argocd.argoproj.io/sync-options']?.split(',') ?? [];

const SPARES = {
  'Argo CD': (live: any) => syncOptionsOf(live).includes('Prune=false'),
  Flux: (live: any) => live.metadata.annotations?.['kustomize.toolkit.fluxcd.io/prune'] === 'disabled',
};

/**
 * Deletes what left the manifests, all at once and in the background, as Flux does and Argo CD can. Both go by the
 * annotations in the cluster, and Flux goes on past a refusal. Gives the objects that are still there.
 */
export async function prune(api: Api, tool: Tool, before: readonly any[], after: readonly any[]) {
  const kept = new Set(after.map(identityOf));
  const dropped = before.filter((object) => !kept.has(identityOf(object)));
  for (const object of dropped) {
    const live = await api.get(object);
    if (!live || SPARES[tool](live)) continue;
    await api.delete(object, { propagationPolicy: 'Background' }).catch((error) => {
      if (tool !== 'Flux' || error.status?.code !== 403) throw error;
    });
  }
  return (await Promise.all(dropped.map((object) => api.get(object)))).filter(Boolean);
}
