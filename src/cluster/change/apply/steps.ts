import { awaitingRevocation, confirmingVersions, Handover, imageOf } from './handover';
import { awaitingSync } from './secret-sync';
import { count } from '../../../fleet/collections';
import { Controller, controllersAmong, isStopped } from '../../../fleet/controllers';
import * as kinds from '../../../fleet/kinds';
import { conditionOf, identityOf, isA, KubeObject, reference, titleOf, titlesOf } from '../../../fleet/objects';
import { PlannedPod } from '../../../fleet/pods/templates';
import { Kind } from '../../../upstream';
import { Cluster, Log } from '../../client/cluster';
import { podsOf } from '../../client/live';
import { isRefusal } from '../../client/refusals';
import { Acceptance } from '../findings';
import { remove } from '../removal/remove';
import { Step } from '../step';
import { checkingPods } from '../trials/pods';

export interface Application {
  readonly manifests: readonly KubeObject[];
  /** Those that kubectl is to apply. */
  readonly sent: readonly KubeObject[];
  /** Live parts that their pools have lost. */
  readonly stale: readonly KubeObject[];
  readonly handover: Handover;
  /** The server can judge these only once their namespaces, accounts and classes are applied. */
  readonly laterPods: readonly PlannedPod[];
}

/** Every step can be repeated, and none depends on what an earlier run remembered. */
export function applySteps(
  cluster: Cluster,
  { manifests, sent, stale, handover, laterPods }: Application,
  options: Acceptance & { report: Log },
): Step[] {
  const controllers = controllersAmong(manifests);
  const stopped = new Set(handover.stop.map(({ deployment }) => identityOf(deployment)));
  const isSent = new Set(sent.map(identityOf));
  const restarted = manifests.filter((object) => stopped.has(identityOf(object)) && !isSent.has(identityOf(object)));
  const rest = new Set([...sent, ...restarted]);
  const take = (belongs: (object: KubeObject) => boolean): KubeObject[] =>
    [...rest].filter((object) => belongs(object) && rest.delete(object));
  const ofKind = (...wanted: readonly Kind[]): KubeObject[] => take((object) => isA(object, ...wanted));

  const crds = ofKind(kinds.CRD);
  const early = handover.poolsFirst ? ofKind(kinds.SCALE_SET) : [];
  const autoscalers = ofKind(kinds.AUTOSCALER);
  const pools = take((object) => kinds.familyOf(object) !== undefined);
  const workloads = [...ofKind(kinds.DEPLOYMENT), ...ofKind(...kinds.WEBHOOK_CONFIGURATIONS)].map((object) =>
    // kubectl apply leaves a field alone unless the manifest has it, and this one would stay at zero.
    stopped.has(identityOf(object)) ? { ...object, spec: { replicas: 1, ...object.spec } } : object,
  );
  const guards = kinds.GUARD_KINDS.flatMap((kind) => take((object) => isA(object, kind) && kinds.isGuard(object)));
  const bindings = ofKind(kinds.ROLE_BINDING, kinds.CLUSTER_ROLE_BINDING);
  const supporting = [...ofKind(kinds.NAMESPACE), ...rest, ...bindings];
  const scaleSetControllers = controllers.filter(({ family }) => family === 'scale-set');
  // An earlier run may have applied what these wait for, and been interrupted before it was ready.
  const hasWorkloads = [early, workloads, pools, autoscalers].some(({ length }) => length);

  const applying = (title: string, batch: readonly KubeObject[]): Step[] =>
    batch.length ? [{ title, objects: batch, run: () => applyPatiently(cluster, batch) }] : [];
  return [
    ...handover.stop.map((controller) => stopping(cluster, controller)),
    ...applying(`Apply ${count(crds.length, 'CRD')}`, crds),
    ...(crds.length ? [{ title: 'Wait for the CRDs', run: () => awaitCrds(cluster, crds) }] : []),
    ...applying('Apply namespaces, accounts, RBAC and configuration', supporting),
    ...checkingPods(cluster, laterPods, options),
    ...applying('Apply the guards', guards),
    ...(hasWorkloads ? awaitingSync(cluster, manifests, options.report) : []),
    ...deletingStale(cluster, stale),
    ...awaitingRevocation(cluster, handover),
    ...applying(`Apply ${count(early.length, 'pool')} while no controller runs`, early),
    ...(handover.poolsFirst ? [confirmingVersions(cluster, scaleSetControllers)] : []),
    ...applying('Apply the controllers', workloads),
    ...controllers.flatMap((controller) =>
      !hasWorkloads || isStopped(controller) ? [] : awaiting(cluster, controller, handover),
    ),
    ...applying(`Apply ${count(pools.length, 'pool')}`, pools),
    ...applying(`Apply ${count(autoscalers.length, 'autoscaler')}`, autoscalers),
  ];
}

/** A webhook may still be starting, ours or cert-manager's, and a new CRD takes a moment to be discovered. */
function applyPatiently(cluster: Cluster, objects: readonly KubeObject[]): Promise<void> {
  return cluster.waitFor('the cluster to accept the objects', async () => {
    try {
      await cluster.apply(objects);
      return undefined;
    } catch (error) {
      if (isRefusal(error, 'webhook-down', 'not-discovered')) return error.reasons[0].message;
      throw error;
    }
  });
}

/** Not `kubectl wait`, which fails outright on a CRD that has no conditions yet. */
function awaitCrds(cluster: Cluster, crds: readonly KubeObject[]): Promise<void> {
  return cluster.waitFor('the CRDs', async () => {
    const pending = (await cluster.get(crds)).filter((crd) => conditionOf(crd, 'Established')?.status !== 'True');
    return pending.length ? `${titlesOf(pending)} is not established` : undefined;
  });
}

function stopping(cluster: Cluster, controller: Controller): Step {
  const title = titleOf(controller.deployment);
  return {
    title: `Stop ${title}, which would delete pools of the new version. Running jobs go on`,
    run: async () => {
      await cluster.merge([controller.deployment], { spec: { replicas: 0 } });
      await cluster.waitFor(`${title} to stop`, async () => remaining(await podsOf(cluster, controller)));
    },
  };
}

function remaining(pods: readonly KubeObject[]): string | undefined {
  return pods.length ? `${titlesOf(pods)} is still there; "actions-runners doctor" may show why` : undefined;
}

/** Before the pools, which a schedule or an autoscaler could otherwise change back. */
function deletingStale(cluster: Cluster, stale: readonly KubeObject[]): Step[] {
  const title = `Delete ${count(stale.length, 'object')} that the pools no longer have`;
  return stale.length ? [{ title, objects: stale, run: () => remove(cluster, stale) }] : [];
}

function awaiting(cluster: Cluster, controller: Controller, handover: Handover): Step[] {
  const title = titleOf(controller.deployment);
  if (controller.family === 'legacy') {
    const run = (): Promise<void> =>
      cluster.waitFor(`the webhooks of ${title}`, () => webhookObstacle(cluster, controller));
    return [{ title: `Wait for the webhooks of ${title}`, run }];
  }
  if (controller.family === 'garo' || handover.poolsFirst) return [];
  // An outgoing controller would give the changed pools listeners of its own image, which its successor would keep.
  const wanted = imageOf({ ...controller.deployment, spec: controller.deployment.spec.template.spec }, controller);
  const isOutgoing = (pod: KubeObject): boolean =>
    pod.status?.phase === 'Running' && imageOf(pod, controller) !== wanted;
  const outgoing = async (): Promise<string | undefined> =>
    remaining((await podsOf(cluster, controller)).filter(isOutgoing));
  const run = (): Promise<void> => cluster.waitFor(`the rollout of ${title}`, outgoing);
  return [{ title: `Wait until ${title} runs no older image`, run }];
}

/** A dry run is the only proof that the endpoint, the certificate and the CA bundle all work together. */
async function webhookObstacle(cluster: Cluster, { watched, namespace }: Controller): Promise<string | undefined> {
  const probe = {
    ...reference(kinds.RUNNER_DEPLOYMENT, 'actions-runners-probe', watched?.[0] ?? namespace),
    spec: { replicas: 0, template: { spec: { organization: 'probe' } } },
  };
  const [reason] = await cluster.tryCreating([probe]);
  return reason?.cause === 'webhook-down' ? `${reason.message}. "actions-runners doctor" shows why` : undefined;
}
