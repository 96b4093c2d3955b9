import { useLegacyStage } from './support/legacy-stage';
import { describeWithBinaries, useStage } from './support/stage';
import * as lib from '../../src';
import { NAMESPACE } from '../../src/fleet/kinds';
import { reference } from '../../src/fleet/objects';
import { secret } from '../cluster/support/objects';

type Case<Props> = [name: string, props: Partial<Props>, check: (pod: any) => void];

const container = (pod: any, name: string) =>
  [...pod.spec.containers, ...(pod.spec.initContainers ?? [])].find((found) => found.name === name);
const envOf = (pod: any, name: string) =>
  Object.fromEntries(container(pod, name).env.map((entry: any) => [entry.name, entry.value ?? 'referenced']));

const resources = { requests: { cpu: '250m' }, limits: { memory: '1Gi' } };
const toleration = { key: 'ci', operator: 'Exists' as const };
const mount = { name: 'cache', mountPath: '/cache' };
const PROXY = 'http://proxy.example.com:3128';

const POD_SETTINGS: Case<lib.PodProps> = [
  'pod',
  {
    env: { REGION: 'eu' },
    resources,
    nodeSelector: { disk: 'ssd' },
    tolerations: [toleration],
    imagePullSecrets: ['registry'],
    template: {
      metadata: { labels: { team: 'shop' }, annotations: { note: 'kept' } },
      spec: {
        securityContext: { fsGroup: 123 },
        initContainers: [{ name: 'warm', image: 'warm' }],
        containers: [
          { name: 'runner', volumeMounts: [mount] },
          { name: 'logs', image: 'logs' },
        ],
        volumes: [{ name: 'cache', emptyDir: {} }],
      },
    },
  },
  (pod) => {
    expect(pod.metadata).toMatchObject({ labels: { team: 'shop' }, annotations: { note: 'kept' } });
    expect(pod.spec).toMatchObject({
      nodeSelector: { disk: 'ssd' },
      tolerations: expect.arrayContaining([toleration]),
      imagePullSecrets: [{ name: 'registry' }],
      securityContext: { fsGroup: 123 },
    });
    expect(container(pod, 'runner')).toMatchObject({ resources, volumeMounts: expect.arrayContaining([mount]) });
    expect(envOf(pod, 'runner')).toMatchObject({ REGION: 'eu' });
    expect(['warm', 'logs'].map((name) => container(pod, name).image)).toEqual(['warm', 'logs']);
  },
];

/** Each pool's image is its name. */
function podWithImage(stage: ReturnType<typeof useStage>, image: string) {
  return stage.until(`a pod of ${image}`, async () =>
    (await stage.pods('ci')).find((pod) => container(pod, 'runner').image === image),
  );
}

describeWithBinaries(['LEGACY_BINARY'], "the legacy controller builds pods that have a pool's settings", () => {
  const { stage, addController } = useLegacyStage();
  const cases: Case<lib.RunnerDeploymentProps>[] = [
    POD_SETTINGS,
    [
      'dind',
      {
        containerMode: lib.ContainerMode.dind({
          image: 'daemon',
          mtu: 1400,
          resources,
          registryMirrors: ['https://a.example.com', 'https://b.example.com'],
          extraArgs: ['--debug'],
        }),
        proxy: { https: { url: PROXY } },
      },
      (pod) => {
        const docker = container(pod, 'docker');
        expect(docker).toMatchObject({ image: 'daemon', resources, securityContext: { privileged: true } });
        for (const part of [/^dockerd /, /--mtu.1400/, /a\.example/, /b\.example/, /--debug/]) {
          expect(docker.args.join(' ')).toMatch(part);
        }
        expect(['runner', 'docker'].map((name) => envOf(pod, name).https_proxy)).toEqual([PROXY, PROXY]);
      },
    ],
    [
      'within',
      { containerMode: lib.ContainerMode.dind({ mtu: 1400 }), dockerdWithinRunnerContainer: true },
      (pod) => {
        expect(pod.spec.containers).toMatchObject([{ securityContext: { privileged: true } }]);
        expect(envOf(pod, 'runner')).toMatchObject({ DOCKERD_IN_RUNNER: 'true', MTU: '1400' });
      },
    ],
    [
      'hooks',
      { containerMode: lib.ContainerMode.kubernetes({ workVolumeClaim: { storageClassName: 'fast' } }) },
      (pod) => {
        expect(pod.spec.serviceAccountName).toMatch(/^hooks-/);
        expect(envOf(pod, 'runner')).toHaveProperty('ACTIONS_RUNNER_CONTAINER_HOOKS');
        expect(
          pod.spec.volumes.find(({ name }: any) => name === 'work').ephemeral.volumeClaimTemplate.spec.storageClassName,
        ).toBe('fast');
      },
    ],
    [
      'lasting',
      { ephemeral: false, runnerGroup: 'shop', runnerLabels: ['large'], arch: 'arm64', workDir: '/work' },
      (pod) => {
        expect(envOf(pod, 'runner')).toMatchObject({
          RUNNER_EPHEMERAL: 'false',
          RUNNER_GROUP: 'shop',
          RUNNER_WORKDIR: '/work',
        });
        expect(envOf(pod, 'runner').RUNNER_LABELS.split(',')).toContain('large');
        expect(pod.spec.nodeSelector).toMatchObject({ 'kubernetes.io/arch': 'arm64' });
      },
    ],
    [
      'scheduled',
      {
        scaling: lib.RunnerScaling.auto({
          minRunners: 0,
          maxRunners: 1,
          scheduledOverrides: [{ startTime: '2020-01-01T00:00:00Z', endTime: '2120-01-01T00:00:00Z', minRunners: 1 }],
        }),
      },
      (pod) => expect(pod.spec.containers).toHaveLength(1),
    ],
  ];
  const kinds = { deployment: lib.RunnerDeployment, set: lib.RunnerSet };
  let folder: string;

  beforeAll(async () => {
    folder = stage.synth((chart) => {
      const controller = addController(chart, { auth: lib.GitHubAuth.token('ghp_first'), poolNamespaces: ['ci'] });
      const common = {
        controller,
        namespace: 'ci',
        github: lib.GitHubScope.organization('acme', { serverUrl: stage.github.url }),
      };
      for (const [kind, Pool] of Object.entries(kinds)) {
        for (const [name, props] of cases) {
          new Pool(chart, `${name}-${kind}`, { ...common, image: `${name}-${kind}`, ...props });
        }
      }
      new lib.RunnerSet(chart, 'claims', {
        ...common,
        image: 'claims',
        template: { spec: { containers: [{ name: 'runner', volumeMounts: [mount] }] } },
        volumeClaimTemplates: [
          {
            metadata: { name: 'cache' },
            spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
          },
        ],
      });
    });
    await stage.run('apply', folder);
  });

  describe.each(Object.keys(kinds))('%s', (kind) => {
    test.each(cases)('%s', async (name, _, check) => check(await podWithImage(stage, `${name}-${kind}`)));
  });

  test('claims', async () => {
    const { metadata, spec } = await podWithImage(stage, 'claims');
    expect(spec.volumes).toContainEqual({
      name: 'cache',
      persistentVolumeClaim: { claimName: `cache-${metadata.name}` },
    });
  });

  test('doctor finds nothing, and delete leaves nothing', () => stage.endsCleanly(folder));
});

describeWithBinaries(
  ['ARC_BINARY', 'ARC_LISTENER_BINARY'],
  "the scale-set controller builds pods that have a pool's settings",
  () => {
    const stage = useStage();
    const cases: Case<lib.RunnerScaleSetProps>[] = [
      POD_SETTINGS,
      [
        // Go takes no proxy to loopback, so the proxy is configured but never called.
        'proxied',
        { proxy: { https: { url: PROXY, credentialSecretRef: 'proxy' } }, containerMode: lib.ContainerMode.dind() },
        (pod) => {
          expect(envOf(pod, 'runner')).toHaveProperty('https_proxy');
          expect(container(pod, 'dind').restartPolicy).toBe('Always');
        },
      ],
      [
        'helm',
        { helmNames: true, containerMode: lib.ContainerMode.kubernetesNoVolume({ jobPod: { resources } }) },
        (pod) => {
          expect(pod.spec.serviceAccountName).toBe('helm-gha-rs-kube-mode');
          expect(envOf(pod, 'runner')).toHaveProperty('ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE');
        },
      ],
      ['longest', { name: 'n'.repeat(45) }, (pod) => expect(pod.metadata.name).toMatch(/^n{45}-/)],
    ];
    let folder: string;

    beforeAll(async () => {
      await stage.api.create(reference(NAMESPACE, 'ci'));
      await stage.api.create(secret('proxy', 'ci', { username: 'user', password: 'password' }));
      folder = stage.synth((chart) => {
        const listenerTemplate = { spec: { tolerations: [toleration], containers: [{ name: 'listener', resources }] } };
        const controller = new lib.ScaleSetController(chart, 'Arc', {
          poolDefaults: { minRunners: 1, listenerTemplate },
        });
        const common = { controller, namespace: 'ci', auth: lib.GitHubAuth.app(stage.github.app) };
        const github = lib.GitHubScope.organization('acme', { serverUrl: stage.github.url });
        for (const [name, props] of cases) {
          new lib.RunnerScaleSet(chart, name, { ...common, github, image: name, ...props });
        }
      });
      await stage.run('apply', folder);
    });

    test.each(cases)('%s', async (name, _, check) => check(await podWithImage(stage, name)));

    test('listeners', async () => {
      const listeners = (await stage.pods('arc-systems')).filter((pod) => container(pod, 'listener'));
      const spec = { tolerations: expect.arrayContaining([toleration]), containers: [{ resources }] };
      expect(listeners).toMatchObject(cases.map(() => ({ spec })));
    });

    test('doctor finds nothing, and delete leaves nothing', () => stage.endsCleanly(folder));
  },
);
