import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart } from 'cdk8s';
import { ActionsService } from './actions-service';
import { Node, NodeOptions } from './node';
import { Program } from './programs';
import { setNamedBy } from '../../../src/cluster/doctor/runners';
import { runnerFinalizersOf } from '../../../src/fleet/finalizers';
import { LISTENER, POD, ROLE, ROLE_BINDING, RUNNER_KINDS, SECRET, SERVICE_ACCOUNT } from '../../../src/fleet/kinds';
import { reference, titleOf } from '../../../src/fleet/objects';
import { Kind } from '../../../src/upstream';
import { Api } from '../../cluster/support/api';
import { findingsOf, succeed } from '../../cluster/support/run';
import { eventually, useControlPlane } from '../../support/control-plane';
import { describeWith } from '../../support/needs';

const TEST_TIMEOUT_MS = 600_000;

type Variable = Program | 'ARGOCD_BINARY' | 'REDIS_BINARY' | 'HELM_BINARY' | 'ARC_CHARTS';

/** `describe` for tests of real binaries, whose paths are in these variables. Without them it skips, in CI too. */
export function describeWithBinaries(variables: Variable[], title: string, body: () => void) {
  jest.setTimeout(TEST_TIMEOUT_MS);
  const unset = variables.filter((name) => !process.env[name]);
  if (unset.length) {
    return test.skip(`${title} (skipped: set ${unset.join(' and ')} to the path of the binary)`, () => undefined);
  }
  const absent = variables.find((name) => !existsSync(process.env[name]!));
  if (absent) throw new Error(`${absent} names a file that does not exist`);
  return describeWith(['cluster'], title, body);
}

/** A control plane with one node, and a GitHub. */
export function useStage(options: NodeOptions & { keepsDanglingListeners?: boolean } = {}) {
  const github = new ActionsService();
  // Registered first, so that the node stops before the control plane does.
  afterAll(async () => {
    await node.stop();
    github.stop();
    if (process.env.E2E_LOG) writeFileSync(process.env.E2E_LOG, node.log, { flag: 'a' });
  });
  const cluster = useControlPlane({ controllerManager: true });
  const node = new Node(cluster, github, options);
  const api = new Api(cluster);
  const env = () => ({ ...cluster.env, NODE_EXTRA_CA_CERTS: join(cluster.directory, 'github.crt') });
  beforeAll(async () => {
    await Promise.all([github.start(), node.start()]);
    writeFileSync(env().NODE_EXTRA_CA_CERTS, github.certificate.cert);
  });

  /** The controller now and then deletes the set that a listener names. This does what `doctor` then advises. */
  const replaceDanglingListeners = async () => {
    for (const listener of options.keepsDanglingListeners ? [] : await api.list(LISTENER)) {
      if (listener.metadata.deletionTimestamp || (await api.get(setNamedBy(listener)!))) continue;
      await api.delete(listener, { preconditions: { uid: listener.metadata.uid } });
    }
  };

  const until = <T>(what: string, probe: () => T | Promise<T>) =>
    eventually(what, () => replaceDanglingListeners().then(probe), 180).catch((error) => {
      throw new Error(`${error.message}\npending: ${JSON.stringify([...node.pending])}\n${node.log.slice(-3000)}`);
    });

  /** The running pods of a namespace. */
  const pods = async (namespace: string) =>
    (await api.list(POD, namespace)).filter(
      ({ metadata, status }) => !metadata.deletionTimestamp && status.phase === 'Running',
    );

  const stage = {
    api,
    cluster,
    github,
    node,
    env,
    until,
    pods,
    /** Synthesises an app, and gives its output folder. */
    synth: (build: (chart: Chart) => unknown) => {
      const app = new App({ outdir: mkdtempSync(join(cluster.directory, 'dist-')) });
      build(new Chart(app, 'Fleet'));
      app.synth();
      return app.outdir;
    },
    run: (...args: string[]) => succeed(env(), [...args, '--timeout=240s']),
    /** Waits until the namespace's pods are exactly these images, and gives the pods. */
    runnersAre: (namespace: string, images: string[]) =>
      until(`runners ${images}`, async () => {
        const running = await pods(namespace);
        expect(running.map(({ spec }) => spec.containers[0].image).sort()).toEqual(images);
        return running;
      }),
    /** A single-use runner leaves GitHub and exits when its job is done. */
    finishJob: async (name: string, namespace: string) => {
      github.runners = github.runners.filter((runner) => runner.name !== name);
      const pod = await api.get(reference(POD, name, namespace));
      const containerStatuses = pod.status.containerStatuses.map((status: object) => ({
        ...status,
        ready: false,
        state: { terminated: { exitCode: 0 } },
      }));
      await api.setStatus(pod, { phase: 'Succeeded', containerStatuses });
    },
    isHealthy: () => until('doctor to find nothing', async () => (expect(await findingsOf(env())).toEqual([]), true)),
    /** Waits until no custom resource or pod is left, nothing is held by a finalizer, and GitHub lists no runner. */
    isEmpty: () =>
      until('everything to go', async () => {
        const listed = (kinds: Kind[]) =>
          Promise.all(kinds.map((kind) => api.list(kind))).then((lists) => lists.flat());
        const held = (await listed([SECRET, SERVICE_ACCOUNT, ROLE, ROLE_BINDING])).filter(
          (object) => object.metadata.deletionTimestamp || runnerFinalizersOf(object).length,
        );
        expect([...(await listed([POD, ...RUNNER_KINDS])), ...held].map(titleOf)).toEqual([]);
        expect([...github.runners, ...github.scaleSets]).toEqual([]);
        return true;
      }),
    endsCleanly: async (folder: string) => {
      await stage.isHealthy();
      await stage.run('delete', folder, '--yes');
      await stage.isEmpty();
      expect(stage.node.forbiddenRequests).toEqual([]);
    },
  };
  return stage;
}
