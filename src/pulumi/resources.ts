import * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { isScaleSet, providerAnnotations } from './annotations';
import { Marked } from './marks';
import { groupOf, resourceName } from './names';
import { creationOrder } from './order';
import { ProviderBehaviour } from './provider';
import { referencesTo, Retention } from './runner-inputs';
import { ObjectJson, Synthesis } from './synthesis';
import { isNeverPruned } from '../constructs/common/gitops';
import { CLEANUP_FINALIZER } from '../upstream/scale-set';

/** Settings that only a Pulumi deployment has. */
export interface DeploymentArgs {
  /**
   * Do not wait for Deployments, Services and Ingresses to become ready, as in a cluster that has no nodes yet.
   * @default false
   */
  readonly skipAwait?: boolean;

  /**
   * Leave CRDs in the cluster when they are deleted from the stack. Deleting a CRD deletes every object of its kind.
   * @default true
   */
  readonly retainCrds?: boolean;
}

export interface Registration extends DeploymentArgs {
  readonly name: string;
  readonly parent: pulumi.ComponentResource;
  /** As for `dependsOn`, which the SDK flattens at any depth, adding the resources behind each Output. */
  readonly dependsOn: readonly unknown[];
  readonly behaviour: ProviderBehaviour;
}

/** Registers one resource for each object. */
export function registerObjects(
  synthesis: Synthesis,
  { manifests, withSecrets }: Marked,
  registration: Registration,
): pulumi.CustomResource[] {
  const { name, parent, dependsOn, skipAwait = false, retainCrds = true, behaviour } = registration;
  const { applyMode } = behaviour;
  const registered = new Map<string, pulumi.CustomResource[]>();

  for (const [key, earlier] of creationOrder(synthesis.objects)) {
    const { manifest: plain, owner } = synthesis.objects.get(key)!;
    const childName = resourceName(name, plain, synthesis.namespace);
    const finalizers: string[] = plain.metadata.finalizers ?? [];
    // The scale-set controller lifts this finalizer only when it deletes a pool, so Pulumi would wait for ever to replace
    // a Secret (as it does to change one) or to delete a Role that a pool no longer needs. A patch resource of its own
    // holds the finalizer instead, and Pulumi deletes that first.
    const movesFinalizer = finalizers.includes(CLEANUP_FINALIZER) && applyMode !== 'render';

    const metadata = { ...manifests[key].metadata };
    if (movesFinalizer) {
      const withoutIt = (all: string[]): unknown => all.filter((finalizer) => finalizer !== CLEANUP_FINALIZER);
      metadata.finalizers = finalizers.length > 1 ? edit(metadata.finalizers, withoutIt) : undefined;
    }
    const annotations = providerAnnotations(plain, behaviour, skipAwait);
    if (Object.keys(annotations).length) {
      metadata.annotations = edit(metadata.annotations, (own) => ({ ...annotations, ...own }));
    }

    const isOwned = owner && applyMode !== 'render';
    if (isOwned) {
      metadata.ownerReferences ??= referencesTo(registered.get(owner)![0], synthesis.objects.get(owner)!.manifest);
    }

    const resource = new (classOf(plain))(
      childName,
      { ...manifests[key], metadata },
      {
        parent,
        dependsOn: [...(dependsOn as pulumi.Resource[]), ...earlier.flatMap((other) => registered.get(other)!)],
        retainOnDelete: isRetained(plain, retainCrds) || undefined,
        deletedWith: isOwned ? new Retention(childName, plain.kind, parent) : undefined,
        // The new pool would share the old one's scale set, which the controller removes from GitHub with either.
        deleteBeforeReplace: isScaleSet(plain) || undefined,
        // The server repeats keys in `managedFields`, and a controller may repeat anything in `status`.
        additionalSecretOutputs: withSecrets.has(key) ? ['metadata', 'status'] : undefined,
      },
    );
    registered.set(key, [resource]);

    if (movesFinalizer && applyMode === 'server') {
      // The name comes by way of the resource, so that replacing the object replaces the patch.
      const held = {
        name: resource.urn.apply(() => metadata.name),
        namespace: metadata.namespace,
        finalizers: [CLEANUP_FINALIZER],
      };
      const { apiVersion, kind, ...content } = plain;
      // A patch's outputs are the whole object, with no mark on the fields that the other resource keeps secret.
      const options = { parent, additionalSecretOutputs: [...Object.keys(content), 'status'] };
      registered
        .get(key)!
        .push(new (classOf(plain, 'Patch'))(childName, { apiVersion, kind, metadata: held }, options));
    }
  }
  return [...registered.values()].flat();
}

/** A Namespace holds what others have put there. A `Cdk8sChart` may also declare its own, which lacks our mark. */
function isRetained({ kind, metadata }: ObjectJson, retainCrds: boolean): boolean {
  if (kind === 'Namespace') return isNeverPruned(metadata.annotations);
  return kind === 'CustomResourceDefinition' && retainCrds;
}

/** Changes a field, and keeps the secret and unknown marks on it and in it where they are. */
function edit(field: unknown, change: (value: any) => unknown): unknown {
  return pulumi.Output.isInstance(field) ? field.apply(change) : change(field);
}

type ResourceClass = new (name: string, args: any, options: pulumi.CustomResourceOptions) => pulumi.CustomResource;

/** The SDK's own class where it has one, since only that keeps a Secret's data secret and knows a kind's older versions. */
function classOf(manifest: ObjectJson, suffix: '' | 'Patch' = ''): ResourceClass {
  const [group, version, kind] = [groupOf(manifest), manifest.apiVersion.split('/').pop()!, manifest.kind + suffix];
  const typed = (k8s as any)[group.split('.')[0]]?.[version]?.[kind];
  return typed?.__pulumiType === `kubernetes:${group}/${version}:${kind}`
    ? typed
    : k8s.apiextensions[`CustomResource${suffix}`];
}
