import { checkSharedBuildCaches } from './caches';
import { checkControllerRights } from './controller-rights';
import { checkWatchers } from './controllers';
import { checkHookRights } from './hook-rights';
import { checkGaroCredentials, checkIssuers, checkNeeds } from './needs';
import { checkPodLevels, checkSelectors, checkTemplates } from './pods';
import { checkRunnerVersions } from './runner-versions';
import { checkSharedScaleSets } from './scale-sets';
import { checkAutoscalers, checkMinimums } from './scaling';
import { checkUpdateStrategy } from './update-strategy';
import { checkDeletionRights, checkVersions } from './versions';
import { Fleet } from '../../fleet/fleet';
import { Finding, KubectlLine } from '../finding';

/** It judges from the objects alone, never from the time or from pods, and is silent on what is out of sight. */
export type FleetRule = (fleet: Fleet, kubectl: KubectlLine) => Iterable<Finding>;

/** Causes come before their symptoms. */
const RULES: FleetRule[] = [
  checkWatchers,
  checkVersions,
  checkDeletionRights,
  checkSharedScaleSets,
  checkTemplates,
  checkNeeds,
  checkIssuers,
  checkGaroCredentials,
  checkControllerRights,
  checkHookRights,
  checkPodLevels,
  checkSharedBuildCaches,
  checkAutoscalers,
  checkSelectors,
  checkMinimums,
  checkUpdateStrategy,
  checkRunnerVersions,
];

/** What is wrong in the objects of a fleet, be they a cluster's, a folder's, or a cluster's as a change will leave them. */
export function checkFleet(fleet: Fleet, kubectl: KubectlLine): Finding[] {
  return RULES.flatMap((rule) => [...rule(fleet, kubectl)]);
}
