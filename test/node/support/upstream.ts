import { mkdtempSync } from 'node:fs';
import { App, Chart } from 'cdk8s';
import { nodeFile } from './cluster';
import { Namespace, useNamespace } from './namespace';
import { PATIENCE_SECONDS } from './pod';
import { Runner } from './runner';
import { succeed } from '../../cluster/support/run';
import { eventually } from '../../support/control-plane';

/** `describe` for tests of upstream's files, whose paths are in these variables. Without them it skips, in CI too. */
export function describeWithUpstream(variables: string[], title: string, body: () => void) {
  const unset = variables.filter((name) => !process.env[name]);
  return unset.length
    ? test.skip(`${title} (skipped: set ${unset.join(' and ')})`, () => undefined)
    : describe(title, body);
}

/** Deploys an app with the `actions-runners` command. */
export class Fleet {
  private readonly env = { ...process.env, NODE_EXTRA_CA_CERTS: nodeFile('public.crt') };
  private folder?: string;

  public async apply(build: (chart: Chart) => unknown) {
    const app = new App({ outdir: mkdtempSync(nodeFile('dist-')) });
    build(new Chart(app, 'Fleet'));
    app.synth();
    this.folder = app.outdir;
    await succeed(this.env, ['apply', this.folder, `--timeout=${PATIENCE_SECONDS}s`]);
  }

  /** Deletes what was last applied, if that has not been done. */
  public async delete() {
    const { folder } = this;
    this.folder = undefined;
    if (folder) await succeed(this.env, ['delete', folder, '--yes', `--timeout=${PATIENCE_SECONDS}s`]);
  }
}

/** Gives each test a namespace, and a fleet that is deleted after it. */
export function useFleet() {
  const fleet = new Fleet();
  // First, so that GitHub still answers.
  afterEach(async () => {
    namespace.github.abandonJobs();
    if (!process.env.KEEP_PODS) await fleet.delete();
  });
  const namespace = useNamespace();
  return { fleet, namespace };
}

/** Waits until a controller has made a runner, other than `previous`, and that runner listens. */
export async function nextRunner(namespace: Namespace, previous?: Runner) {
  const isNext = ({ metadata, spec }: any) =>
    metadata.name !== previous?.name && spec.containers.some(({ name }: any) => name === 'runner');
  const pod = await eventually('a runner', async () => (await namespace.pods()).find(isNext), PATIENCE_SECONDS);
  const runner = new Runner(namespace.name, pod.metadata.name, namespace.github);
  await runner.listening();
  return runner;
}
