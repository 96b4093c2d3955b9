import { App, Chart, JsonPatch } from 'cdk8s';
import fc from 'fast-check';
import { ContainerMode, GaroOperator, GaroRunnerPool, GitHubAuth, GitHubScope } from '../../../src';
import { envOf, find, identities, TOKEN, withRunner } from '../scale-set/fixtures';

const APP = { appId: 12, privateKey: 'line 1\nline 2\n' };
const ENTERPRISE_SERVER = { serverUrl: 'https://git.example.com' };

function synthOperator(props: any = {}) {
  const chart = new Chart(new App(), 'Platform');
  new GaroOperator(chart, 'Garo', { includeCrds: false, namespace: 'garo', ...props });
  const objects = chart.toJson();
  const { selector, template: pod } = find(objects, 'Deployment').spec;
  return { chart, objects, selector, pod, manager: pod.spec.containers[0] };
}

function fleet(attributes: any = {}) {
  const chart = new Chart(new App(), 'Pools');
  const controller = GaroOperator.fromAttributes(chart, 'Garo', { namespace: 'garo', hasApp: true, ...attributes });
  const add = (id: string, props: any = {}) =>
    new GaroRunnerPool(chart, id, { controller, github: GitHubScope.organization('acme'), maxRunners: 3, ...props });
  return { chart, add };
}

function synthPool(props: any = {}, attributes: any = {}, patches: JsonPatch[] = []) {
  const { chart, add } = fleet(attributes);
  const { apiObject } = add('Tools', props);
  patches.forEach((patch) => apiObject.addJsonPatch(patch));
  const objects = chart.toJson();
  const { metadata, spec } = find(objects, 'GithubActionRunner');
  const hash = spec.podTemplateSpec.metadata.labels['cdk8s-actions-runners/template-hash'];
  return { objects, name: metadata.name, spec, hash, containers: spec.podTemplateSpec.spec.containers };
}

describe('the operator', () => {
  test('has stable names and a stable selector', () => {
    const { objects, selector } = synthOperator({
      auth: GitHubAuth.app(APP),
      metrics: { serviceMonitor: {} },
      guards: false,
    });
    expect(identities(objects)).toEqual([
      ...['Namespace garo', 'ServiceAccount garo garo', 'ClusterRole garo', 'ClusterRoleBinding garo'],
      ...['Role garo garo-leader-election', 'RoleBinding garo garo-leader-election'],
      ...['ClusterRole garo-editor-role', 'ClusterRole garo-viewer-role', 'Secret garo garo'],
      ...['Service garo garo-metrics', 'ServiceMonitor garo garo', 'Deployment garo garo'],
    ]);
    expect(selector.matchLabels).toEqual({
      'app.kubernetes.io/name': 'github-actions-runner-operator',
      'app.kubernetes.io/instance': 'garo',
    });
  });

  test("runs as a numbered user, since the kubelet cannot tell the image's from root", () => {
    expect(synthOperator().pod.spec.securityContext).toMatchObject({ runAsNonRoot: true, runAsUser: 65532 });
  });

  test('reads an inline App by its own variables, and restarts when that is rotated', () => {
    const [first, second] = ['a\nb', 'c\nd'].map((privateKey) =>
      synthOperator({ auth: GitHubAuth.app({ ...APP, privateKey }) }),
    );
    const { data } = find(first.objects, 'Secret', first.manager.envFrom[0].secretRef.name);
    expect(data).toEqual({ GITHUB_APP_INTEGRATION_ID: btoa('12'), GITHUB_APP_PRIVATE_KEY: btoa('a\nb') });
    expect(second.pod.metadata.annotations).not.toEqual(first.pod.metadata.annotations);
  });

  test("reads an existing Secret by the chart's keys or by those of the other controllers", () => {
    const { manager } = synthOperator({ auth: GitHubAuth.fromSecretName('app') });
    expect(manager.envFrom).toEqual([{ secretRef: { name: 'app' } }]);
    expect(envOf(manager).GITHUB_APP_INTEGRATION_ID).toEqual({
      secretKeyRef: { name: 'app', key: 'github_app_id', optional: true },
    });
  });

  test('takes its settings as variables', () => {
    const { manager } = synthOperator({ ...ENTERPRISE_SERVER, watchNamespaces: ['a', 'b'], deleteEvictedPods: false });
    const api = 'https://git.example.com/api/v3';
    expect(envOf(manager)).toEqual({
      WATCH_NAMESPACE: 'a,b',
      GITHUB_V3_API_URL: api,
      GITHUB_V4_API_URL: api,
      GARO_DELETE_EVICED_PODS: 'false',
    });
  });

  test.each([
    ['auth is a token', { auth: GitHubAuth.token(TOKEN) }],
    ['watchNamespaces[0] ("a,b")', { watchNamespaces: ['a,b'] }],
    ['env or template sets WATCH_NAMESPACE', { env: { WATCH_NAMESPACE: 'a' } }],
  ])('is refused: %s', (text, props) => expect(() => synthOperator(props)).toThrow(`Platform/Garo: ${text}`));

  test('is refused beside another, whose lock it would share', () => {
    expect(() => new GaroOperator(synthOperator().chart, 'Second', { namespace: 'garo' })).toThrow(
      'only one operator there can lead',
    );
  });
});

describe('a pool', () => {
  test('garo-regtoken: has its registration token, organization and repository wired in', () => {
    const props = {
      github: GitHubScope.repository('acme', 'shop'),
      auth: GitHubAuth.fromSecretName('pat'),
      tokenKey: 'GH_TOKEN',
    };
    const {
      objects,
      spec,
      containers: [runner],
    } = synthPool(props);
    expect(objects.map(({ kind }) => kind)).toEqual(['ServiceAccount', 'GithubActionRunner']);
    expect(spec).toMatchObject({
      organization: 'acme',
      repository: 'shop',
      minRunners: 1,
      tokenRef: { name: 'pat', key: 'GH_TOKEN' },
    });
    expect(runner.envFrom).toEqual([{ secretRef: { name: 'tools-regtoken' } }]);
    expect(envOf(runner)).toEqual({ GH_ORG: 'acme', GH_REPO: 'shop', RUNNER_MANUALLY_TRAP_SIG: '1' });
  });

  test("registers GitHub's image itself, and leaves any other image or command alone", () => {
    const commandOf = (props) => synthPool(props).containers[0].command;
    expect(synthPool().containers[0].image).toBe('ghcr.io/actions/actions-runner:latest');
    for (const image of [undefined, 'mirror.example.com/actions/actions-runner:2']) {
      expect(commandOf({ image })[2]).toMatch(/config\.sh .*\nunset RUNNER_TOKEN\nexec "\$@"$/s);
    }
    const named = { template: { spec: { containers: [{ name: 'runner', command: ['/home/runner/run.sh'] }] } } };
    expect(commandOf({ image: 'mine', ...named })).toEqual(commandOf({}));
    const own = { template: { spec: { containers: [{ name: 'runner', command: ['own'] }] } } };
    expect([commandOf({ image: 'mine' }), commandOf(own)]).toEqual([undefined, ['own']]);
  });

  test('passes on its settings, and an inline token as a Secret', () => {
    const settings = { minRunners: 0, minTtl: '30m', deletionOrder: 'MostRecent', reconciliationPeriod: '10s' };
    const github = GitHubScope.organization('acme', ENTERPRISE_SERVER);
    const props = { ...settings, github, auth: GitHubAuth.token(TOKEN), runnerLabels: ['a', 'b'], runnerGroup: 'Big' };
    const { objects, spec, containers } = synthPool(props, ENTERPRISE_SERVER);
    expect(spec).toMatchObject(settings);
    expect(find(objects, 'Secret', 'tools-github').data[spec.tokenRef.key]).toBe(btoa(TOKEN));
    expect(envOf(containers[0])).toEqual({
      ...{ GH_ORG: 'acme', GH_API_ENDPOINT: 'https://git.example.com' },
      ...{ ACTIONS_RUNNER_INPUT_LABELS: 'a,b', ACTIONS_RUNNER_INPUT_RUNNERGROUP: 'Big', RUNNER_MANUALLY_TRAP_SIG: '1' },
    });
  });

  test("with dind shares certificates, its work folder and the proxy with the daemon, from the operator's mirror", () => {
    const props = { containerMode: ContainerMode.dind({ mtu: 1400 }), proxy: { https: { url: 'http://proxy:3128' } } };
    const { containers } = synthPool(props, { imageRegistry: 'mirror.example.com' });
    const [runner, docker] = containers;
    expect(docker.volumeMounts).toEqual(
      expect.arrayContaining([
        ...runner.volumeMounts.filter(({ name }) => name !== 'docker-command'),
        { name: 'dind-externals', mountPath: '/home/runner/externals' },
      ]),
    );
    expect(envOf(runner).DOCKER_CERT_PATH).toBe(`${envOf(docker).DOCKER_TLS_CERTDIR}/client`);
    expect(docker.args).toEqual(['--mtu=1400', '--default-network-opt=bridge=com.docker.network.driver.mtu=1400']);
    expect(containers.map((one) => [one.image.split('/')[0], envOf(one).HTTPS_PROXY])).toEqual(
      Array(2).fill(['mirror.example.com', 'http://proxy:3128']),
    );
  });

  test('keeps its name, and changes its hash exactly when its template changes', () => {
    const before = synthPool();
    const image = '/spec/podTemplateSpec/spec/containers/0/image';
    const [renewed, patched] = [
      synthPool({ image: 'mine:2' }),
      synthPool({ image: 'mine:1' }, {}, [JsonPatch.replace(image, 'mine:2')]),
    ];
    expect([renewed.name, renewed.hash === before.hash]).toEqual([before.name, false]);
    expect(patched.hash).toBe(renewed.hash);
    expect(synthPool({ maxRunners: 9 }, {}, [JsonPatch.add('/spec/minTtl', '1m')]).hash).toBe(before.hash);
    // A release that changed this would mark every running pod as stale.
    expect(before.hash).toMatchInlineSnapshot(`"hc0219e8a0f823368"`);
  });

  test.each([
    ['github is an enterprise', { github: GitHubScope.enterprise('acme') }],
    ['github is on "https://git.example.com"', { github: GitHubScope.organization('acme', ENTERPRISE_SERVER) }],
    ['auth is an App', { auth: GitHubAuth.app(APP) }],
    ['tokenKey does nothing', { tokenKey: 'GH_TOKEN' }],
    ['minRunners (4) exceeds maxRunners (3)', { minRunners: 4 }],
    ['maxRunners (0)', { maxRunners: 0 }],
    ['minTtl ("1 hour")', { minTtl: '1 hour' }],
    ['deletionOrder ("oldest") is not an option', { deletionOrder: 'oldest' }],
    ['name (', { name: 'a'.repeat(59) }],
    ['containerMode is not possible', { containerMode: ContainerMode.kubernetes() }],
    ['template.spec.containers[runner].env[GH_ORG] names another scope', { env: { GH_ORG: 'other' } }],
    [
      'template.spec.containers[runner].volumeMounts[data] has no volume',
      withRunner({ volumeMounts: [{ name: 'data', mountPath: '/data' }] }),
    ],
  ])('is refused: %s', (text, props) => expect(() => synthPool(props)).toThrow(`Pools/Tools: ${text}`));

  test('needs a token or an operator with an App, and a namespace that is watched', () => {
    expect(() => synthPool({}, { hasApp: false })).toThrow('auth is missing, and Pools/Garo has no App');
    expect(() => synthPool({ namespace: 'ci' }, { watchNamespaces: ['a', 'b'] })).toThrow('use a or b');
  });

  test('is refused exactly when its name and an earlier one of its organization start alike', () => {
    const pool = fc.record({ name: fc.stringMatching(/^[ab]{1,3}$/), owner: fc.constantFrom('acme', 'ACME', 'other') });
    const clash = (a, b) =>
      a.owner.toLowerCase() === b.owner.toLowerCase() && (a.name.startsWith(b.name) || b.name.startsWith(a.name));
    fc.assert(
      fc.property(fc.array(pool, { maxLength: 5 }), (pools) => {
        const { add } = fleet();
        const addAll = () =>
          pools.forEach(({ name, owner }, index) =>
            add(`P${index}`, { name, namespace: `n${index}`, github: GitHubScope.organization(owner) }),
          );
        if (pools.some((a, index) => pools.slice(0, index).some((b) => clash(a, b)))) {
          expect(addAll).toThrow('start alike');
        } else {
          expect(addAll).not.toThrow();
        }
      }),
      { seed: 1 },
    );
  });
});
