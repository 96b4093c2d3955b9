import { readFileSync } from 'node:fs';
import { loadAll } from 'js-yaml';
import { Pool } from '../test/node/support/pools';
import { shared } from '../test/support/paths';

/** What the Helm chart renders for a pool with Docker. */
export const CHART = shared('upstream/rendered/gha-runner-scale-set/dind/manifests.yaml');

/** The pod of the AutoscalingRunnerSet in a file. */
export function templateIn(file: string): Pool['template'] {
  const objects = loadAll(readFileSync(file, 'utf8')) as any[];
  const { metadata, spec } = objects.find((object) => object?.kind === 'AutoscalingRunnerSet').spec.template;
  return { metadata, spec: { ...spec, serviceAccountName: 'default' } };
}
