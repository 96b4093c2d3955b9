import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { Yaml } from 'cdk8s';
import { podFrom } from './fixtures';
import { completeListenerPod } from '../../../src/constructs/scale-set/pool/listener';
import { samplesIn } from '../../docs/pages';
import { actionsRunners } from '../../support/cli';
import { eventually, useControlPlane } from '../../support/control-plane';
import { synthExample } from '../../support/examples';
import { describeWith } from '../../support/needs';
import { shared, useScratch } from '../../support/paths';

const scratch = useScratch();
const RESTRICTED = 'pod-security.kubernetes.io/enforce=restricted';

describeWith(['cluster'], 'the examples on a real control plane', () => {
  const cluster = useControlPlane();
  const applyFile = (file) => cluster.kubectl(['apply', '--validate=strict', '-f', file]);
  const createPods = (pods) => cluster.tryKubectl(['create', '--dry-run=server', '--validate=strict', '-f', '-'], pods);
  const poolsIn = (namespace) => cluster.get('autoscalingrunnersets', '-n', namespace).items;

  async function appliesTwice(name, byHand?) {
    const [platform, pools, ...others] = synthExample(name, scratch());
    expect([basename(platform), basename(pools), others]).toEqual([
      '0000-platform.k8s.yaml',
      '0001-pools.k8s.yaml',
      [],
    ]);
    byHand?.(dirname(platform));
    applyFile(platform);
    await cluster.waitForCrds();
    applyFile(pools);

    const again = [platform, pools].flatMap((file) => applyFile(file).trim().split('\n'));
    expect(again).toHaveLength([platform, pools].flatMap(Yaml.load).length);
    expect(again.filter((line) => !line.endsWith(' unchanged'))).toEqual([]);
    return pools;
  }

  /** The pods of runners, listeners, jobs and schedules, from what the API server has stored. */
  function podsOf(namespace, listenerNamespace) {
    const jobPods = cluster.get('configmaps', '-n', namespace).items.filter(({ data }) => data['job-pod.json']);
    return [
      ...poolsIn(namespace).flatMap(({ metadata: { name }, spec }) => {
        const listener = podFrom(completeListenerPod(spec.listenerTemplate), `${name}-listener`, listenerNamespace);
        return [podFrom(spec.template, name, namespace), listener];
      }),
      ...jobPods.map(({ metadata, data }) => {
        const template = JSON.parse(data['job-pod.json'].replace('"name": "$job"', '"name": "job", "image": "node"'));
        return podFrom(template, metadata.name, namespace);
      }),
      ...cluster
        .get('cronjobs', '-n', namespace)
        .items.map(({ metadata, spec }) => podFrom(spec.jobTemplate.spec.template, metadata.name, namespace)),
    ];
  }

  function expectPodsAccepted(namespace, controllerNamespace, count) {
    // With no controller manager, nothing else makes the accounts that job pods and listeners default to.
    for (const name of [namespace, controllerNamespace]) cluster.tryKubectl(['create', 'sa', 'default', '-n', name]);
    cluster.kubectl(['label', 'namespace', controllerNamespace, RESTRICTED, '--overwrite']);
    const [{ spec }] = cluster.get('deployments', '-n', controllerNamespace).items;
    const pods = [podFrom(spec.template, 'controller', controllerNamespace), ...podsOf(namespace, controllerNamespace)];
    const { stdout, stderr } = createPods(pods);
    expect(stderr).toBe('');
    expect(stdout.trim().split('\n')).toHaveLength(count);
  }

  test("the quickstart applies client-side with the manual's commands, and a second time changes nothing", async () => {
    const { code } = samplesIn('sh').find((sample) => sample.code.startsWith('kubectl apply -f dist/0000'))!;
    await appliesTwice('quickstart', (dist) => {
      const env = { ...cluster.env, GITHUB_TOKEN: 'token' };
      execFileSync('sh', ['-ec', code.replaceAll('dist/', `${dist}/`)], { env });
    });
    const [{ spec }] = poolsIn('arc-runners');
    expect(cluster.get('secret', spec.githubConfigSecret, '-n', 'arc-runners').data).toHaveProperty('github_token');
    expectPodsAccepted('arc-runners', 'arc-systems', 3);
  });

  test('kubectl explain documents the fields of a pool', async () => {
    const explain = () => cluster.kubectl(['explain', 'autoscalingrunnerset.spec.runnerScaleSetName']);
    expect(await eventually('the OpenAPI document', explain)).toContain('The name that workflows put in');
  });

  test('crd print gives the CRDs that the controller includes', () => {
    const output = cluster.apply(actionsRunners(['crd', 'print', 'scale-set']).stdout);
    expect(output.match(/ unchanged$/gm)).toHaveLength(4);
  });

  test('every mode applies, and its pods are accepted', async () => {
    await appliesTwice('modes');
    expectPodsAccepted('ci', 'arc-systems', 17);
  });

  test('a "restricted" namespace takes the preset, and refuses a pool without it', () => {
    cluster.kubectl(['label', 'namespace', 'ci-restricted', RESTRICTED]);
    expectPodsAccepted('ci-restricted', 'arc-systems', 7);

    const { template } = poolsIn('ci').find(({ metadata }) => metadata.name === 'plain').spec;
    template.spec.serviceAccountName = 'default';
    expect(createPods([podFrom(template, 'plain', 'ci-restricted')]).stderr).toContain('violates PodSecurity');
  });

  test("a schedule's command works with its own rights, and applying the pool again leaves its value", () => {
    const jobs = cluster.get('cronjobs', '-n', 'ci-restricted').items;
    const pod = jobs.find(({ spec }) => spec.schedule === '0 8-17 * * 1-5').spec.jobTemplate.spec.template.spec;
    const asJob = `--as=system:serviceaccount:ci-restricted:${pod.serviceAccountName}`;
    const [{ metadata }] = poolsIn('ci-restricted');
    const manifest = metadata.annotations['kubectl.kubernetes.io/last-applied-configuration'];

    cluster.kubectl([...pod.containers[0].args, asJob]);
    expect(cluster.apply(manifest)).toContain('unchanged');
    cluster.apply(manifest, '--server-side', '--force-conflicts', '--field-manager=kustomize-controller');
    expect(poolsIn('ci-restricted')[0].spec.minRunners).toBe(4);

    const mayPatch = (pool) =>
      cluster.tryKubectl(['auth', 'can-i', 'patch', pool, '-n', 'ci-restricted', asJob]).stdout;
    expect(['restricted', 'other'].map((name) => mayPatch(`autoscalingrunnersets/${name}`))).toEqual(['yes\n', 'no\n']);
  });

  describeWith(['shared'], "with Prometheus's CRDs", () => {
    test('the enterprise example applies, and its team can apply the pools', async () => {
      cluster.kubectl(['create', '-f', shared('upstream', 'crds', 'prometheus')]);
      await cluster.waitForCrds();
      const pools = await appliesTwice('enterprise');
      expectPodsAccepted('builds', 'builds-system', 6);

      const renamed = readFileSync(pools, 'utf8').replace(/\b(shared|payments)\b/g, '$1-2');
      expect(cluster.apply(renamed, '--as=dev', '--as-group=build-engineers')).not.toContain('unchanged');
      const elsewhere = [
        'auth',
        'can-i',
        'get',
        'secrets',
        '-n',
        'builds-system',
        '--as=dev',
        '--as-group=build-engineers',
      ];
      expect(cluster.tryKubectl(elsewhere).stdout).toBe('no\n');
    });
  });
});
