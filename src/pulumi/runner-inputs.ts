import * as pulumi from '@pulumi/pulumi';
import { ApiObject, GroupVersionKind } from 'cdk8s';
import { IConstruct } from 'constructs';
import { MANAGED_BY } from '../constructs/common/emitter';
import { RunnerDeployment, RunnerSet } from '../constructs/legacy';
import { RunnerScaleSet } from '../constructs/scale-set';

// A controller unregisters each runner with the credentials and the CA that the runner was made with. Pulumi would
// delete them as soon as the pool's props drop them, and the old runners, and later the pool, could never be deleted.
// So Pulumi leaves them, and Kubernetes deletes them with their owner: an object that goes only after the pool.

/** The ids, within a pool's construct, of its inline credentials and CA. */
const INPUT_IDS = ['Secret', 'CaCertificate'];
/** The ids of the objects that can own them. */
const OWNER_IDS = ['ManagerRole', 'JobServiceAccount', 'ServiceAccount', 'Owner'];

type Pool = RunnerScaleSet | RunnerDeployment | RunnerSet;

/** garo always uses a pool's present credentials. */
function keepsInputs(construct: unknown): construct is Pool {
  return [RunnerScaleSet, RunnerDeployment, RunnerSet].some((kind) => construct instanceof kind);
}

function ownerIn({ node }: Pool): ApiObject | undefined {
  return OWNER_IDS.map((id) => node.tryFindChild(id)).find(ApiObject.isApiObject);
}

/** A legacy pool that names the user's own account has no object to serve as the owner, so it gets an empty one. */
export function addMissingOwners(scope: IConstruct): void {
  for (const pool of scope.node.findAll().filter(keepsInputs)) {
    if (ownerIn(pool)) continue;
    const name = `${pool.name}-${pool.apiObject.kind.toLowerCase()}-owner`;
    const metadata = { name, namespace: pool.namespace, labels: MANAGED_BY };
    new ApiObject(pool, 'Owner', { apiVersion: 'v1', kind: 'ConfigMap', metadata });
  }
}

/** Nothing, unless the object is an input of a pool's runners. */
export function ownerOf({ node }: ApiObject): ApiObject | undefined {
  return keepsInputs(node.scope) && INPUT_IDS.includes(node.id) ? ownerIn(node.scope) : undefined;
}

/** The value of `ownerReferences`. It is unset where the owner has no uid. */
export function referencesTo(
  owner: pulumi.CustomResource,
  { apiVersion, kind }: GroupVersionKind,
): pulumi.Output<unknown> {
  const { metadata } = owner as unknown as { metadata: pulumi.Output<{ name: string; uid?: string }> };
  const references = pulumi
    .all([metadata.name, metadata.uid])
    .apply(([name, uid]) => (uid ? [{ apiVersion, kind, name, uid }] : undefined));
  return pulumi.unsecret(references);
}

/**
 * For `deletedWith`, so that Pulumi leaves an object that the program drops. `retainOnDelete` would also leave one
 * that Pulumi replaces, as it does to change its data, and the new one could then not be made.
 */
export class Retention extends pulumi.ComponentResource {
  constructor(name: string, kind: string, parent: pulumi.Resource) {
    super(`cdk8s-actions-runners:index:${kind}Retention`, name, {}, { parent });
    this.registerOutputs();
  }
}
