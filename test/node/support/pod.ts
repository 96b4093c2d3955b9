import { get, kubectl, request } from './cluster';
import { eventually } from '../../support/control-plane';

/** Reasons for waiting that no patience will mend, since every image is served from the node itself. */
const STUCK = ['ErrImagePull', 'ImagePullBackOff', 'CreateContainerConfigError', 'CrashLoopBackOff'];

/** Ample, for a busy machine. A pod that is lost is seen at once. */
export const PATIENCE_SECONDS = 400;

const RUNNERS_TRACE = /^\[(RUNNER|WORKER) \S+ \S+ INFO .*\n/gm;

/** A pod on the node. */
export class Pod {
  private readonly path: string;

  constructor(
    public readonly namespace: string,
    public readonly name: string,
  ) {
    this.path = `/api/v1/namespaces/${namespace}/pods/${name}`;
  }

  /** Gives nothing for a pod that is not there. */
  public read() {
    return get(this.path).catch((error) => (error.status === 404 ? undefined : Promise.reject(error)));
  }

  public log(container: string) {
    return request('GET', `${this.path}/log?container=${container}`);
  }

  /** Runs a command in a container, and gives its output. A failure throws. */
  public exec(container: string, command: string[]) {
    return kubectl(['exec', '-n', this.namespace, this.name, '-c', container, '--', ...command]);
  }

  /** Polls until `probe` gives something. If the pod can never get there, it throws at once, with the pod's logs. */
  public async until<T>(what: string, probe: (pod: any) => T | Promise<T>) {
    const outcome = await eventually(
      `${what} in ${this.name}`,
      async () => {
        const pod = await this.read();
        const value = await (async () => probe(pod))().catch(() => undefined);
        return value ? { value } : isLost(pod) && { lost: `the pod is lost before ${what}` };
      },
      PATIENCE_SECONDS,
    ).catch((error) => ({ lost: error.message }));
    if ('value' in outcome) return outcome.value as NonNullable<T>;
    throw new Error(`${outcome.lost}\n${await this.describe()}`);
  }

  public succeeds() {
    return this.until('its end', ({ status }) => status.phase === 'Succeeded');
  }

  /** Evicts it, as a drain does, and waits until the kubelet has begun to stop it. */
  public async evict() {
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: this.name } };
    await request('POST', `${this.path}/eviction`, eviction);
    await this.isStopping();
  }

  /** Waits until the kubelet turns to a container's preStop or SIGTERM. */
  public isStopping() {
    const events = `/api/v1/namespaces/${this.namespace}/events?fieldSelector=involvedObject.name=${this.name},reason=Killing`;
    return eventually(
      `the kubelet to stop ${this.name}`,
      async () => (await get(events)).items.length,
      PATIENCE_SECONDS,
    );
  }

  public async goes() {
    await eventually(`${this.name} to go`, async () => !(await this.read()), PATIENCE_SECONDS).catch(async (error) => {
      throw new Error(`${error.message}\n${await this.describe()}`);
    });
  }

  private async describe() {
    const pod = await this.read();
    if (!pod) return 'The pod is gone.';
    const containers = statusesOf(pod).map(async ({ name, state }) => {
      const log = await this.log(name).catch(() => '');
      return `--- ${name}: ${JSON.stringify(state)}\n${log.replace(RUNNERS_TRACE, '').slice(-2500)}`;
    });
    const events = kubectl(['events', '-n', this.namespace, `--for=pod/${this.name}`, '--types=Warning']);
    return (await Promise.all([...containers, events])).join('\n');
  }
}

function statusesOf({ status }: any): any[] {
  return [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
}

function isLost(pod: any) {
  if (!pod) return true;
  const hasEnded = ['Succeeded', 'Failed'].includes(pod.status.phase);
  return hasEnded || statusesOf(pod).some(({ state }) => STUCK.includes(state.waiting?.reason));
}
