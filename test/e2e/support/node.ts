import { connect, createServer, Server } from 'node:net';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { PodInputs } from './pod-inputs';
import { PodLogs } from './pod-logs';
import { ContainerProcess } from './process';
import { programFor } from './programs';
import { POD } from '../../../src/fleet/kinds';
import { selects, waitsForJob } from '../../../src/upstream';
import { Api } from '../../cluster/support/api';
import { GitHub } from '../../cluster/support/github';
import { ControlPlane } from '../../support/control-plane';

export interface NodeOptions {
  /** Withholds GitHub's CA, which otherwise each image has built in. */
  distrustsGitHub?: boolean;
  /** Plays the start of a runner's image. Throwing keeps the pod pending. */
  onRunner?: (env: Record<string, string>, podName: string) => void;
  /** Gives the last words of a runner that exits as it starts. */
  crashOf?: (pod: any) => string | undefined;
}

interface Running {
  pod: any;
  container?: any;
  process?: ContainerProcess;
  crash?: string;
  reported?: string;
  /** Whether its pod was deleted while it still ran. */
  isDismissed?: boolean;
}

const NODE = { apiVersion: 'v1', kind: 'Node', metadata: { name: 'loopback' } };
const SERVICE = { apiVersion: 'v1', kind: 'Service' };

/** Plays scheduler, kubelet and kube-proxy. A controller's container runs for real; any other only reports Running. */
export class Node {
  /** Why each pending pod cannot start. */
  public readonly pending = new Map<string, string>();
  private readonly started: Running[] = [];
  private readonly proxies = new Map<string, Server>();
  private readonly logs = new PodLogs((namespace, name) => {
    const found = this.started.filter(({ pod }) => pod.metadata.namespace === namespace && pod.metadata.name === name);
    const { process, crash = '' } = found.at(-1) ?? {};
    return process ?? { log: crash, exitCode: 1 };
  });
  private readonly api: Api;
  private loop?: Promise<void>;
  private isStopping = false;

  constructor(
    private readonly cluster: ControlPlane,
    private readonly github: GitHub,
    private readonly options: NodeOptions,
  ) {
    this.api = new Api(cluster);
  }

  /** All that the real binaries have written. */
  public get log() {
    return this.started.map(({ process }) => process?.log ?? '').join('');
  }

  /** The controller deletes a listener's Role along with its pod, so a listener that is being replaced does not count. */
  public get forbiddenRequests() {
    return this.started
      .filter(({ container, isDismissed }) => !(isDismissed && container?.name === 'listener'))
      .flatMap(({ process }) => process?.log.match(/.*forbidden.*/gi) ?? []);
  }

  public async start() {
    await this.api.create(NODE);
    await this.api.setStatus(NODE, await this.logs.start());
    this.loop = this.run();
  }

  public async stop() {
    this.isStopping = true;
    await this.loop;
    await Promise.all(this.started.map(({ process }) => process?.stop('SIGKILL')));
    this.logs.stop();
    for (const proxy of this.proxies.values()) proxy.close();
  }

  /** The loopback port behind a Service's first port, if a ready process serves it. */
  public portBehind({ metadata, spec }: any) {
    const backend = this.started.find(
      ({ pod, process, reported, isDismissed }) =>
        process &&
        !isDismissed &&
        reported === 'ready' &&
        pod.metadata.namespace === metadata.namespace &&
        selects({ matchLabels: spec.selector }, pod.metadata.labels),
    );
    return backend?.process!.realPort(backend.container.ports ?? [], spec.ports[0].targetPort);
  }

  /** The real port behind one of a pod's. */
  public portOf({ metadata }: any, port: number) {
    return this.started.find(({ pod }) => pod.metadata.uid === metadata.uid)!.process!.ports.get(port);
  }

  private async run() {
    for (let round = 0; !this.isStopping; round++) {
      if (round % 20 === 0) {
        const lastHeartbeatTime = new Date().toISOString();
        await this.api.setStatus(NODE, { conditions: [{ type: 'Ready', status: 'True', lastHeartbeatTime }] });
      }
      for (const pod of await this.api.list(POD)) {
        this.pending.delete(pod.metadata.name);
        await this.sync(pod).catch((error) => this.pending.set(pod.metadata.name, error.message));
      }
      (await this.api.list(SERVICE)).forEach((service) => this.expose(service));
      await sleep(300);
    }
  }

  private async sync(pod: any) {
    const { uid, deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata;
    let running = this.started.find((candidate) => candidate.pod.metadata.uid === uid);
    if (deletionTimestamp) {
      if (running) running.isDismissed ??= running.reported !== 'exited';
      // Not awaited: the process may need a webhook or the API server in order to shut down.
      void running?.process?.stop('SIGTERM');
      const hasEnded = running?.process ? running.process.exitCode !== undefined : !this.drains(pod);
      if (hasEnded && deletionGracePeriodSeconds) {
        await this.api.delete(pod, { gracePeriodSeconds: 0, preconditions: { uid } });
      }
      return;
    }
    if (!pod.spec.nodeName) {
      await this.api.post(pod, 'binding', {
        metadata: { name: pod.metadata.name },
        target: { name: NODE.metadata.name },
      });
    }
    if (!running) this.started.push((running = await this.launch(pod)));
    await this.report(running);
  }

  /** Plays the runner's `preStop`. The grace period never ends here. */
  private drains({ metadata, spec }: any) {
    return waitsForJob(spec) && this.github.runners.some(({ name, busy }) => name === metadata.name && busy);
  }

  private async launch(pod: any): Promise<Running> {
    const inputs = new PodInputs(this.api, pod);
    const containers = [...pod.spec.containers, ...(pod.spec.initContainers ?? [])];
    const resolved = await Promise.all(
      containers.map(async (container) => ({
        container,
        env: await inputs.environment(container),
        files: await inputs.files(container),
      })),
    );
    for (const { container, env, files } of resolved) {
      const program = programFor(container);
      if (!program) continue;
      const { hostname, port } = new URL(this.cluster.server);
      const process = new ContainerProcess();
      const trust = {
        '/etc/ssl/certs/ca-certificates.crt': this.options.distrustsGitHub ? '' : this.github.certificate.cert,
      };
      // Go skips a proxy for loopback only, so a request for any other host ends at the stand-in, which refuses it.
      const cluster = {
        KUBERNETES_SERVICE_HOST: hostname,
        KUBERNETES_SERVICE_PORT: port,
        HTTPS_PROXY: this.github.url,
      };
      await process.start({ ...program, container, env: { ...cluster, ...env }, files: { ...trust, ...files } });
      return { pod, container, process };
    }
    const runner = resolved.find(({ container }) => container.name === 'runner');
    const crash = runner && this.options.crashOf?.(pod);
    if (crash) return { pod, crash };
    if (runner) this.options.onRunner?.(runner.env, pod.metadata.name);
    return { pod };
  }

  private async report(running: Running) {
    const { pod, container, process } = running;
    const exitCode = running.crash ? 1 : process?.exitCode;
    const ready =
      exitCode === undefined && (!process || running.reported === 'ready' || (await process.isReady(container)));
    const summary = exitCode === undefined ? (ready ? 'ready' : 'starting') : 'exited';
    if (summary === running.reported) return;
    const now = new Date().toISOString();
    const state = exitCode === undefined ? { running: { startedAt: now } } : { terminated: { exitCode } };
    await this.api.setStatus(pod, {
      phase: 'Running',
      // Never dialled. An endpoint may not be a loopback address, so this is one reserved for documentation.
      podIP: `192.0.2.${(this.started.indexOf(running) % 250) + 1}`,
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'False', lastTransitionTime: now }],
      containerStatuses: pod.spec.containers.map(({ name, image }: any) => ({
        name,
        image,
        imageID: '',
        ready,
        restartCount: 0,
        state,
      })),
    });
    running.reported = summary;
  }

  /** The API server dials a webhook at its Service's address, which the test control plane keeps on loopback. */
  private expose(service: any) {
    const { clusterIP, ports, selector } = service.spec;
    if (!selector || ports[0].port !== 443 || this.proxies.has(clusterIP)) return;
    const proxy = createServer((client) => {
      const port = this.portBehind(service);
      if (port) pipeline(client, connect(port, '127.0.0.1'), client, () => undefined);
      else client.destroy();
    });
    this.proxies.set(clusterIP, proxy.listen(443, clusterIP));
  }
}
