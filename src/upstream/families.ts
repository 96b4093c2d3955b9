import { ChangeRules } from './changes';
import * as garo from './garo';
import { Kind } from './kinds';
import * as legacy from './legacy';
import { LeastRights } from './rbac';
import * as scaleSet from './scale-set';

/** A release of the core types, as an older controller's own CRDs state them. */
export interface CoreRelease {
  readonly minor: number;
  /** The only lists that have keys. */
  readonly keyedLists: string[];
}

/** What the folder of each controller states under the same name. */
export interface ControllerFacts {
  readonly GROUP: string;
  readonly KINDS: readonly Kind[];
  /** The kinds that users declare. */
  readonly POOL_KINDS: readonly Kind[];
  /** The release that is installed unless the user names another. */
  readonly DEFAULT_VERSION: string;
  /** The controller's image, with no tag. */
  readonly REPOSITORY: string;
  /** The name of the main container in the controller's pod. */
  readonly CONTAINER: string;
  /** The namespace that upstream's documentation installs it in. */
  readonly DEFAULT_NAMESPACE: string;
  readonly CHANGES: ChangeRules;
  readonly LEAST_RIGHTS: LeastRights;
  /** The core types in its CRDs, where they are older than ours. */
  readonly CRD_CORE?: CoreRelease;
}

/** One of the three controllers. */
export type Family = 'scale-set' | 'legacy' | 'garo';

export const FACTS: Readonly<Record<Family, ControllerFacts>> = { 'scale-set': scaleSet, legacy, garo };

export const FAMILIES = Object.keys(FACTS) as Family[];

export const GROUPS = FAMILIES.map((family) => FACTS[family].GROUP);

/** Whether one of the controllers is to remove this finalizer. Each names its own after its API group. */
export function isRunnerFinalizer(finalizer: string): boolean {
  return GROUPS.some((group) => `.${finalizer.split('/')[0]}`.endsWith(`.${group}`));
}
