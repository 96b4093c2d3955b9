import { cpSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Chart, Testing } from 'cdk8s';
import { buildBindings } from './build';
import {
  BuildCache,
  BuildCacheCertificates,
  ContainerMode,
  GitHubAuth,
  GitHubScope,
  RegistryCache,
  RunnerScaleSet,
  RunnerScaleSetProps,
  ScaleSetController,
} from '../../src';
import { objectsIn, quickstartObjects } from '../package/objects';
import { attempt, run } from '../package/shell';
import { useScratch } from '../support/paths';

const scratch = useScratch();

/** Laid out as the checkout is: dist/ beside examples/. */
let root: string;
let quickstart: unknown[];
type Command = [cwd: string, program: string, args: string[]];
const commands: Record<string, (fixture?: string) => Command> = {
  Python: (fixture = 'main') => [
    join(root, 'examples', 'python'),
    join(root, 'venv', 'bin', 'python'),
    [`${fixture}.py`],
  ],
  Go: (fixture = '') => [join(root, 'examples', 'go'), 'go', ['run', '-mod=mod', `./${fixture}`]],
};

beforeAll(async () => {
  root = scratch();
  for (const language of ['python', 'go']) {
    cpSync(join(__dirname, language), join(root, 'examples', language), { recursive: true });
  }
  await buildBindings(root);
  quickstart = quickstartObjects(scratch());
}, 900_000);

/** The pool of the two `detailed` programs. */
function detailedPool(props: Partial<RunnerScaleSetProps> = {}) {
  const chart = new Chart(Testing.app(), 'ci');
  const attributes = { version: '0.14.2', namespace: 'arc-systems', serviceAccountName: 'arc' };
  const registryCache = RegistryCache.fromAttributes(chart, 'Hub', { name: 'hub', namespace: 'caches' });
  const certificates = BuildCacheCertificates.fromIssuer({ name: 'ours' });
  new RunnerScaleSet(chart, 'Linux', {
    buildCache: new BuildCache(chart, 'Builds', { namespace: 'arc-systems', certificates, registryCache }),
    registryCache: RegistryCache.none(),
    spareCapacity: 1,
    controller: ScaleSetController.fromAttributes(chart, 'Arc', attributes),
    github: GitHubScope.repository('acme', 'shop'),
    auth: GitHubAuth.app({ appId: 12, installationId: '34', privateKey: 'key-of-the-app' }),
    maxRunners: 3,
    arch: 'arm64',
    networkIsolation: { apiServer: [], allow: [{ cidr: '10.0.0.5', ports: [443] }] },
    containerMode: ContainerMode.dind({ mtu: 1400 }),
    env: { B: 'ü', A: '1' },
    resources: { limits: { cpu: 2, memory: '4Gi' } },
    template: { spec: { hostIPC: true, tolerations: [{ key: 'ci', operator: 'Exists' }] } },
    ...props,
  }).grantJobs({ apiGroups: [''], resources: ['pods'], verbs: ['get'] }, { namespace: 'shop' });
  return Testing.synth(chart);
}

describe.each(Object.entries(commands))('in %s', (_, command) => {
  async function synthesised(fixture?: string) {
    const outdir = scratch();
    await run(...command(fixture), { CDK8S_OUTDIR: outdir });
    return objectsIn(outdir);
  }

  test('the example gives the objects of the TypeScript quickstart', async () => {
    expect(quickstart.length).toBeGreaterThan(10);
    expect(await synthesised()).toEqual(quickstart);
  });

  test('unions, maps, constants, methods and core types give the same objects as in TypeScript', async () => {
    expect(await synthesised('detailed')).toEqual(detailedPool());
  });

  test("a mistake gives TypeScript's message, without the credentials", async () => {
    const { failed, stderr } = await attempt(...command('detailed'), { CDK8S_OUTDIR: scratch(), TOO_MANY: 'true' });
    const message = /ci\/Linux: minRunners \(5\).*/.exec(stderr)?.[0];
    expect(failed).toBe(true);
    expect(() => detailedPool({ minRunners: 5 })).toThrow(new Error(message));
    expect(stderr).not.toContain('key-of-the-app');
  });
});

describe("Python's dicts", () => {
  const outdir = () => ({ CDK8S_OUTDIR: scratch() });

  test('arrive whole from lists, maps, nested lists and arguments, and a file with a token is private', async () => {
    const env = outdir();
    await run(...commands.Python('dicts'), env);
    const objects: any[] = objectsIn(env.CDK8S_OUTDIR);
    const { spec } = objects.find(({ kind }) => kind === 'AutoscalingRunnerSet');
    expect(spec.template.spec.volumes.slice(0, 3)).toEqual([
      { name: 'cache', emptyDir: {} },
      { name: 'tools', persistentVolumeClaim: { claimName: 'tools', readOnly: true } },
      { name: 'keys', projected: { sources: [{ configMap: { name: 'keys' } }] } },
    ]);
    expect(spec.template.spec.tolerations).toMatchObject([{ tolerationSeconds: 5 }]);
    const [runner] = spec.template.spec.containers;
    expect(runner.volumeMounts).toContainEqual({ name: 'cache', mountPath: '/cache' });
    expect(runner.env).toContainEqual({ name: 'snake_case', value: 'stays' });
    expect(spec.listenerMetrics.histograms.gha_job_startup_duration_seconds.buckets).toEqual([1, 2]);
    expect(objects.find(({ metadata }) => metadata.name === 'linux-jobs').rules).toMatchObject([
      { resourceNames: ['shop'] },
    ]);
    expect(statSync(join(env.CDK8S_OUTDIR, 'ci.k8s.yaml')).mode % 0o1000).toBe(0o600);
  });

  test.each([
    ["unexpected keyword argument 'emty_dir'", { VOLUME: '{"name": "cache", "emty_dir": {}}' }],
    ['got empty_dir twice', { VOLUME: '{"name": "cache", "empty_dir": {}, "emptyDir": {}}' }],
    ["unexpected keyword argument 'bucket'", { HISTOGRAM: '{"labels": [], "bucket": [1]}' }],
  ])('are refused: %s', async (message, env) => {
    const result = await attempt(...commands.Python('dicts'), { ...outdir(), ...env });
    expect(result).toMatchObject({ failed: true, stderr: expect.stringContaining(message) });
  });
});
