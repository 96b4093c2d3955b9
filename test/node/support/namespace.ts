import { randomUUID } from 'node:crypto';
import { apply, get, kubectl, request } from './cluster';
import { startGitHub } from './github';
import { PATIENCE_SECONDS } from './pod';
import { garoPool, Pool, scaleSet } from './pools';
import { Runner } from './runner';
import { GaroRunnerPoolProps, RunnerScaleSetProps } from '../../../src';
import { ActionsService } from '../../e2e/support/actions-service';
import { eventually } from '../../support/control-plane';
import { LOGINS } from '../images/registry';

/** A namespace in which to run pools' pods, with a GitHub of its own. */
export class Namespace {
  public name = '';
  public github!: ActionsService;

  private get podsPath() {
    return `/api/v1/namespaces/${this.name}/pods`;
  }

  public async create() {
    this.github = await startGitHub();
    this.name = `ci-${randomUUID().slice(0, 8)}`;
    await request('POST', '/api/v1/namespaces', { metadata: { name: this.name } });
    await eventually('the default account', () => get(`/api/v1/namespaces/${this.name}/serviceaccounts/default`));
  }

  public replaceGitHub(github: ActionsService) {
    this.github.stop();
    this.github = github;
  }

  /** With KEEP_PODS set, the namespace stays for inspection. */
  public async delete() {
    try {
      if (process.env.KEEP_PODS) return;
      await this.deletePods();
      await request('DELETE', `/api/v1/namespaces/${this.name}`);
      // A runner that loses GitHub waits in a busy loop.
      await eventually('the pods to go', async () => !(await this.pods()).length, PATIENCE_SECONDS);
    } finally {
      this.github.stop();
    }
  }

  public async deletePods() {
    await request('DELETE', this.podsPath, { gracePeriodSeconds: 1 });
  }

  public async pods(): Promise<any[]> {
    return (await get(this.podsPath)).items;
  }

  /** Adds an object of the core group. */
  public add(kind: string, name: string, fields: object) {
    return apply([{ apiVersion: 'v1', kind, metadata: { name, namespace: this.name }, ...fields }]);
  }

  /** Waits until the quota is in force. */
  public async addQuota(hard: Record<string, string>) {
    await this.add('ResourceQuota', 'ci', { spec: { hard } });
    const quota = `/api/v1/namespaces/${this.name}/resourcequotas/ci`;
    await eventually('the quota', async () => (await get(quota)).status.used);
  }

  /** Adds the Secret with which to pull the image `registry.test/private/runner`, and gives its name. */
  public async addPullSecret() {
    const auths = { 'registry.test': { auth: btoa(LOGINS['private/runner']) } };
    const stringData = { '.dockerconfigjson': JSON.stringify({ auths }) };
    await this.add('Secret', 'pull', { type: 'kubernetes.io/dockerconfigjson', stringData });
    return 'pull';
  }

  /** Has the API server refuse pods that do not meet this Pod Security standard. */
  public enforce(standard: 'baseline' | 'restricted') {
    return kubectl(['label', 'namespace', this.name, `pod-security.kubernetes.io/enforce=${standard}`]);
  }

  /** Makes a pool's pod, as its controller would, and does not wait for it. */
  public async createRunner({ template, registers }: Pick<Pool, 'template' | 'registers'>) {
    const { metadata, spec } = structuredClone(template);
    const name = `runner-${randomUUID().slice(0, 8)}`;
    if (!registers) {
      const { config: value } = this.github.registration.justInTime('orgs/acme', name);
      const runner = spec.containers.find((container: any) => container.name === 'runner');
      runner.env = [...(runner.env ?? []), { name: 'ACTIONS_RUNNER_INPUT_JITCONFIG', value }];
    }
    await request('POST', this.podsPath, { metadata: { ...metadata, name }, spec });
    return new Runner(this.name, name, this.github);
  }

  /** Gives a runner of this pool once it listens for jobs. */
  public async start(pool: Pool) {
    await apply(pool.objects);
    const runner = await this.createRunner(pool);
    await runner.listening();
    return runner;
  }

  public startRunner(props?: Partial<RunnerScaleSetProps>) {
    return this.start(scaleSet(this, props));
  }

  public startGaroRunner(props?: Partial<GaroRunnerPoolProps>) {
    return this.start(garoPool(this, props));
  }
}

/** Gives each test a new namespace. */
export function useNamespace() {
  const namespace = new Namespace();
  beforeEach(() => namespace.create());
  afterEach(() => namespace.delete());
  return namespace;
}
