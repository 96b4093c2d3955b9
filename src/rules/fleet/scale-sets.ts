import { Fleet } from '../../fleet/fleet';
import { isTerminating, KubeObject, target, titleOf, titlesOf } from '../../fleet/objects';
import { retirementArguments, scaleSetTitle, sharedScaleSets } from '../../fleet/scale-sets';
import { Finding, KubectlLine } from '../finding';

export function* checkSharedScaleSets(fleet: Fleet, kubectl: KubectlLine): Generator<Finding> {
  for (const pools of sharedScaleSets(fleet.pools)) {
    const stored = pools.filter(({ metadata }) => metadata.uid);
    yield {
      code: 'duplicate-scale-set',
      severity: 'error',
      objects: pools,
      subject: titlesOf(pools),
      message: `They share ${scaleSetTitle(pools[0])}. Deleting one removes it from GitHub, and the others then get no jobs.`,
      ...(stored.length > 1 ? separation(stored, kubectl) : { fix: prevention(stored[0]) }),
    };
  }
}

/** For pools that do not share the scale set yet. `holder` is the one that has it. */
export function prevention(holder?: KubeObject): string {
  if (!holder) return 'Give each its own runsOn or runnerGroup.';
  if (isTerminating(holder)) return `Wait until ${titleOf(holder)} is gone.`;
  return (
    `Use another runsOn. If you renamed the construct, keep the pool with name: '${holder.metadata.name}'. ` +
    `To pass the scale set on, first delete ${titleOf(holder)} or apply it with another runsOn.`
  );
}

function separation(pools: KubeObject[], kubectl: KubectlLine): Pick<Finding, 'fix' | 'commands'> {
  const age = ({ metadata }: KubeObject): string => metadata.creationTimestamp ?? '';
  const [oldest] = [...pools].sort((one, other) => age(one).localeCompare(age(other)));
  const leaving = pools.find(isTerminating) ?? oldest;
  return {
    fix: `Keep one. Make each other pool let go of the scale set before you delete it or take it out of your source. For ${titleOf(leaving)}:`,
    commands: [kubectl(...retirementArguments(leaving)), kubectl('delete', ...target(leaving), '--ignore-not-found')],
  };
}
