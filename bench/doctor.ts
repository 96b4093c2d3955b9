/**
 * Times `status`, and compares `doctor` with kubectl listing the same objects, on a loopback control plane that holds
 * a controller and many scale sets, each with its Secret, RBAC, listener, runner and pods.
 * Needs a built lib/, ../shared and GNU time.
 *
 *     npx tsx bench/doctor.ts [POOLS] [ROUNDS]
 */
import { measure, printRatio } from './measure';
import * as kinds from '../src/fleet/kinds';
import { reference } from '../src/fleet/objects';
import { FACTS } from '../src/upstream';
import { Api } from '../test/cluster/support/api';
import * as fleet from '../test/cluster/support/helm-fleet';
import { ownedBy, pod } from '../test/cluster/support/objects';
import { CLI } from '../test/support/cli';
import { ControlPlane } from '../test/support/control-plane';
import setUp from '../test/support/global-setup';

const [pools = 500, rounds = 7] = process.argv.slice(2).map(Number);
const NAMESPACES = Array.from({ length: 10 }, (_, index) => `team-${index}`);
const IMAGE = 'ghcr.io/actions/gha-runner-scale-set-controller:0.14.2';

const READ_BY_DOCTOR = [
  ...FACTS['scale-set'].KINDS,
  ...[kinds.DEPLOYMENT, kinds.POD, kinds.SECRET, kinds.SERVICE_ACCOUNT, kinds.CRD],
  ...[kinds.ROLE, kinds.ROLE_BINDING, kinds.CLUSTER_ROLE, kinds.CLUSTER_ROLE_BINDING],
].map(kinds.resourceOf);

const COMMANDS = {
  doctor: [process.execPath, CLI, 'doctor'],
  status: [process.execPath, CLI, 'status'],
  'kubectl get -o json': ['kubectl', 'get', READ_BY_DOCTOR.join(), '-A', '-o', 'json'],
  'kubectl get': ['kubectl', 'get', READ_BY_DOCTOR.join(), '-A'],
};

async function addPool(api: Api, name: string, namespace: string) {
  const pool = (await fleet.createAll(api, fleet.helmScaleSet(name, namespace))).at(-1);
  const { githubConfigUrl, githubConfigSecret, template } = pool.spec;
  const spec = { githubConfigUrl, githubConfigSecret, runnerScaleSetId: 1, spec: template.spec };
  const listener = await api.create({
    ...reference(kinds.LISTENER, name, 'arc-systems'),
    spec: { autoscalingRunnerSetName: name, autoscalingRunnerSetNamespace: namespace, image: IMAGE },
  });
  const set = await api.create(
    ownedBy(pool, { ...reference(kinds.EPHEMERAL_RUNNER_SET, name), spec: { patchID: 0, ephemeralRunnerSpec: spec } }),
  );
  const runner = await api.create(ownedBy(set, { ...reference(kinds.EPHEMERAL_RUNNER, name), spec }));
  await fleet.createAll(api, [ownedBy(listener, pod(name)), ownedBy(runner, pod(name))]);
}

async function populate(cluster: ControlPlane) {
  const api = new Api(cluster);
  await fleet.createAll(api, [
    ...fleet.upstreamCrds('scale-set'),
    ...['arc-systems', ...NAMESPACES].flatMap(fleet.namespaceWithAccount),
    ...fleet.rendered('gha-runner-scale-set-controller', 'default', 'arc-systems'),
  ]);
  await Promise.all([fleet.setReady(api, fleet.SCALE_SET_CONTROLLER), cluster.waitForCrds()]);
  await Promise.all(
    NAMESPACES.map(async (namespace, first) => {
      for (let index = first; index < pools; index += NAMESPACES.length) await addPool(api, `pool-${index}`, namespace);
    }),
  );
}

async function main(cluster: ControlPlane) {
  await cluster.start();
  await populate(cluster);
  const results = measure(COMMANDS, { rounds, env: cluster.env });
  printRatio(results, 'doctor', 'kubectl get -o json');
  printRatio(results, 'doctor', 'kubectl get');
}

setUp();
const controlPlane = new ControlPlane();
void main(controlPlane).finally(() => controlPlane.stop());
