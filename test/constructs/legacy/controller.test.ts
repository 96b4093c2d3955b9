import { inspect } from 'node:util';
import { Yaml } from 'cdk8s';
import { APP, SIGNED, synthController } from './fixtures';
import { GitHubAuth, LegacyController, ScaleSetController, WebhookCertificate, WebhookSecret } from '../../../src';
import { describeWith } from '../../support/needs';
import { shared } from '../../support/paths';
import { envOf, find, identities, PEM, TOKEN } from '../scale-set/fixtures';

const EVERYTHING = {
  namespace: 'arc',
  auth: GitHubAuth.token(TOKEN),
  metrics: { serviceMonitor: {} },
  podDisruptionBudget: { minAvailable: 1 },
  webhookServer: {
    secret: WebhookSecret.fromValue('s3cret'),
    ingress: { hosts: [{}] },
    podDisruptionBudget: { maxUnavailable: '50%' },
  },
  actionsMetricsServer: SIGNED,
};
const configurationsOf = (objects) => objects.filter(({ kind }) => kind.endsWith('WebhookConfiguration'));
const clientsOf = (objects) =>
  configurationsOf(objects).flatMap(({ webhooks }) => webhooks.map((one) => one.clientConfig));
const certificateSecretOf = ({ spec }) => {
  const mount = spec.containers[0].volumeMounts.find(
    ({ mountPath }) => mountPath === '/tmp/k8s-webhook-server/serving-certs',
  );
  return spec.volumes.find(({ name }) => name === mount.name).secret.secretName;
};

test('names and selectors are stable', () => {
  const { objects } = synthController({ ...EVERYTHING, guards: false });
  const selectors = objects.filter(({ kind }) => kind === 'Deployment').map(({ spec }) => spec.selector.matchLabels);
  expect({ objects: identities(objects).sort(), selectors }).toMatchSnapshot();
});

test.each([40, 46, 47, 55, 63])('a name of %i characters gives distinct objects and valid Service names', (length) => {
  const { objects } = synthController({ ...EVERYTHING, name: 'a'.repeat(length) });
  const services = objects.filter(({ kind }) => kind === 'Service').map(({ metadata }) => metadata.name);
  expect(new Set(services).size).toBe(6);
  services.forEach((name) => expect(name).toMatch(/^[a-z][-a-z\d]{0,61}[a-z\d]$/));
});

describe('the webhook certificate', () => {
  test.each([
    ['self-signed', undefined],
    ['from an issuer', WebhookCertificate.fromIssuer({ name: 'company', kind: 'ClusterIssuer' })],
  ])('%s ties together the Service, its names, the mounted Secret and the injection', (_how, webhookCertificate) => {
    const { objects, pod, manager } = synthController({
      webhookCertificate,
      namespace: 'ops',
      admissionWebhook: { port: 10250 },
    });
    const [{ service }] = clientsOf(objects);
    const { spec } = find(objects, 'Service', service.name);
    expect(pod.metadata.labels).toMatchObject(spec.selector);
    expect(spec.ports).toEqual([{ name: 'https', port: 443, targetPort: 10250 }]);
    expect(manager.args).toContain('--port=10250');
    expect(clientsOf(objects)).toEqual(
      Array(7).fill({ service: { name: service.name, namespace: 'ops', path: expect.any(String) } }),
    );

    for (const { metadata } of configurationsOf(objects)) {
      const [namespace, name] = metadata.annotations['cert-manager.io/inject-ca-from'].split('/');
      const certificate = find(objects, 'Certificate', name);
      expect([namespace, certificate.metadata.namespace]).toEqual(['ops', 'ops']);
      expect(certificate.spec.dnsNames).toEqual([`${service.name}.ops.svc`, `${service.name}.ops.svc.cluster.local`]);
      expect(certificate.spec.secretName).toBe(certificateSecretOf(pod));
    }
  });

  test('is signed by a separate CA that keeps its key, so that a renewal leaves the bundle valid', () => {
    const { objects } = synthController();
    const issuerOf = ({ spec }) => find(objects, 'Issuer', spec.issuerRef.name).spec;
    const { secretName } = issuerOf(find(objects, 'Certificate', 'arc-serving-cert')).ca;
    const authority = objects.find(({ kind, spec }) => kind === 'Certificate' && spec.secretName === secretName);
    expect(authority.spec).toMatchObject({ isCA: true, privateKey: { rotationPolicy: 'Never' } });
    expect(issuerOf(authority)).toEqual({ selfSigned: {} });
  });

  test('from an existing issuer brings none of its own', () => {
    const { objects } = synthController({ webhookCertificate: WebhookCertificate.fromIssuer({ name: 'company' }) });
    expect(find(objects, 'Issuer')).toBeUndefined();
    expect(find(objects, 'Certificate').spec.issuerRef).toEqual({ name: 'company', kind: 'Issuer' });
  });

  test.each([PEM, btoa(PEM)])(
    'legacy-webhook-cert: an own Secret needs no cert-manager, and renders the same twice',
    (caBundle) => {
      const render = () =>
        synthController({ webhookCertificate: WebhookCertificate.fromSecret({ secretName: 'tls', caBundle }) });
      const { objects, pod } = render();
      expect(render().objects).toEqual(objects);
      expect(JSON.stringify(objects)).not.toMatch(/cert-manager|"kind":"Secret"/);
      expect(clientsOf(objects).map((client) => atob(client.caBundle))).toEqual(Array(7).fill(PEM));
      expect(certificateSecretOf(pod)).toBe('tls');
    },
  );
});

describe('credentials', () => {
  const restartKey = (pod) => pod.metadata.annotations['cdk8s-actions-runners/credentials-hash'];

  test.each([
    [GitHubAuth.token(`${TOKEN}\n`), { GITHUB_TOKEN: TOKEN }],
    [
      GitHubAuth.app(APP),
      { GITHUB_APP_ID: '12', GITHUB_APP_INSTALLATION_ID: '34', GITHUB_APP_PRIVATE_KEY: APP.privateKey },
    ],
    [GitHubAuth.basic('ci', 'pass word'), { GITHUB_BASICAUTH_USERNAME: 'ci', GITHUB_BASICAUTH_PASSWORD: 'pass word' }],
  ])('reach the process through the Secret (%#)', (auth, expected) => {
    const { objects, manager } = synthController({ auth, authSecretName: 'controller-manager' });
    const resolved = manager.env.flatMap(({ name, valueFrom: { secretKeyRef: from } }) => {
      const value = find(objects, 'Secret', from.name).data[from.key];
      return value ? [[name, atob(value)]] : [];
    });
    expect(Object.fromEntries(resolved)).toEqual(expected);
  });

  test('restart exactly the process that reads them when they are rotated', () => {
    const keys = (props) => {
      const { podOf } = synthController({ ...EVERYTHING, ...props });
      return ['arc', 'arc-github-webhook-server'].map((name) => restartKey(podOf(name)));
    };
    const before = keys({});
    const changed = (props) => keys(props).map((key, index) => key !== before[index]);
    expect(changed({ replicas: 2 })).toEqual([false, false]);
    expect(changed({ auth: GitHubAuth.token('another') })).toEqual([true, false]);
    expect(changed({ webhookServer: { secret: WebhookSecret.fromValue('another') } })).toEqual([false, true]);
  });

  test('may come from the template alone', () => {
    const env = [{ name: 'GITHUB_TOKEN', valueFrom: { secretKeyRef: { name: 'pat', key: 'token' } } }];
    const { manager } = synthController({
      auth: undefined,
      template: { spec: { containers: [{ name: 'manager', env }] } },
    });
    expect(manager.env).toEqual(env);
  });

  test('do not show when the props are logged', () => {
    expect(inspect({ ...EVERYTHING, basic: GitHubAuth.basic('ci', 's3cret') }, { depth: 9 })).not.toMatch(
      /s3cret|ghp_/,
    );
  });
});

describe('the servers', () => {
  test('cannot start without their signature secret', () => {
    const { podOf } = synthController({ webhookServer: { secret: WebhookSecret.fromSecretName('hook', 'key') } });
    expect(envOf(podOf('arc-github-webhook-server').spec.containers[0])).toEqual({
      GITHUB_WEBHOOK_SECRET_TOKEN: { secretKeyRef: { name: 'hook', key: 'key' } },
    });
  });

  test("run the controller's image, in its namespace of pools, behind their Ingress", () => {
    const ingress = { hosts: [{ host: 'hooks.example.com' }] };
    const webhookServer = { ...SIGNED, name: 'hooks', queueLimit: 5, ingress, service: { ports: [{ port: 8080 }] } };
    const { objects, podOf } = synthController({ image: 'mine:1', watchNamespace: 'ci', webhookServer });
    const [server] = podOf('hooks').spec.containers;
    expect(server).toMatchObject({
      image: 'mine:1',
      command: ['/github-webhook-server'],
      ports: [{ name: 'http', containerPort: 8000 }],
    });
    expect(server.args).toEqual(expect.arrayContaining(['--watch-namespace=ci', '--queue-limit=5']));
    expect(find(objects, 'Service', 'hooks').spec.ports).toEqual([{ port: 8080, targetPort: 'http' }]);
    const backend = { service: { name: 'hooks', port: { number: 8080 } } };
    expect(find(objects, 'Ingress').spec.rules).toEqual([
      { host: 'hooks.example.com', http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } },
    ]);
  });

  test.each([true, false])('each ServiceMonitor finds one port of one pod (proxy: %s)', (proxy) => {
    const { objects } = synthController({
      ...EVERYTHING,
      metrics: { proxy, port: 9000, serviceMonitor: { namespace: 'prometheus' } },
    });
    const all = (kind) => objects.filter((object) => object.kind === kind);
    const has = (labels, wanted) => Object.entries(wanted).every(([key, value]) => labels[key] === value);
    const scraped = all('ServiceMonitor').map(
      ({
        spec: {
          selector,
          endpoints: [endpoint],
          namespaceSelector,
        },
      }) => {
        expect([namespaceSelector.matchNames, endpoint.scheme]).toEqual([['arc'], proxy ? 'https' : undefined]);
        return all('Service')
          .filter(
            ({ metadata, spec }) => has(metadata.labels, selector.matchLabels) && spec.ports[0].name === endpoint.port,
          )
          .flatMap(({ spec }) =>
            all('Deployment')
              .filter((one) => has(one.spec.template.metadata.labels, spec.selector))
              .flatMap((one) => one.spec.template.spec.containers)
              .filter(({ ports }) => ports.some(({ name }) => name === spec.ports[0].targetPort)),
          )
          .map(({ args }) => args[0]);
      },
    );
    expect(scraped).toEqual(Array(3).fill([`--${proxy ? 'secure-listen-address' : 'metrics-addr'}=0.0.0.0:9000`]));
  });
});

test('a mirror holds every default image', () => {
  const text = JSON.stringify(synthController({ ...EVERYTHING, imageRegistry: 'mirror.example.com' }).objects);
  const images = [...text.matchAll(/image(?:":"|=)([^/"]+)/g)].map(([, host]) => host);
  expect(images).toEqual(Array(8).fill('mirror.example.com'));
});

test('props set to null count as unset', () => {
  const nulls = { metrics: { port: null, proxy: null }, runnerDefaults: null, syncPeriod: null, webhookServer: null };
  expect(synthController(nulls).objects).toEqual(synthController().objects);
});

describe('is refused', () => {
  const server = (options) => ({ webhookServer: { ...SIGNED, ...options } });
  const own = (caBundle) => ({ webhookCertificate: WebhookCertificate.fromSecret({ secretName: 'tls', caBundle }) });

  test.each([
    ['auth is missing', { auth: undefined }],
    ['auth is a key vault', { auth: GitHubAuth.fromAzureKeyVault({} as any) }],
    ['auth.appId is a client id', { auth: GitHubAuth.app({ ...APP, appId: 'Iv1.abc' }) }],
    ['auth.installationId is missing', { auth: GitHubAuth.app({ ...APP, installationId: undefined }) }],
    ['auth.password is empty', { auth: GitHubAuth.basic('ci', '') }],
    ['authSecretName does nothing', { authSecretName: 'other' }],
    ['name ("1arc") cannot name a Service', { name: '1arc' }],
    ['syncPeriod ("1d") is not a duration', { syncPeriod: '1d' }],
    ['logLevel ("verbose") is not an option', { logLevel: 'verbose' }],
    ['leaderElection (false) would have 2 replicas', { leaderElection: false, replicas: 2 }],
    ['serverUrl ("https://github.com") is not', { serverUrl: 'https://github.com' }],
    ['apiProxy is ignored', { serverUrl: 'https://git.example.com', apiProxy: { apiUrl: 'https://api.example.com' } }],
    ['metrics.port (9443)', { metrics: { port: 9443 } }],
    ['podDisruptionBudget sets both', { podDisruptionBudget: { minAvailable: 1, maxUnavailable: 1 } }],
    ['podDisruptionBudget.minAvailable ("1")', { podDisruptionBudget: { minAvailable: '1' } }],
    ['webhookCertificate.caBundle is not a certificate', own('ca.crt')],
    ['webhookCertificate.caBundle holds a private key', own(btoa(`${PEM}-----BEGIN PRIVATE KEY-----\n`))],
    [
      'webhookCertificate.kind is not',
      { webhookCertificate: WebhookCertificate.fromIssuer({ name: 'a', kind: 'clusterissuer' }) },
    ],
    ['webhookServer.secret is missing', { webhookServer: {} }],
    ['webhookServer.secret.value is empty', server({ secret: WebhookSecret.fromValue('') })],
    ['webhookServer.secret.value is undefined', server({ secret: WebhookSecret.fromValue(undefined as any) })],
    ['webhookServer.env or template sets', server({ env: { GITHUB_WEBHOOK_SECRET_TOKEN: '' } })],
    [
      'webhookServer.selector overlaps',
      server({ selector: { 'app.kubernetes.io/name': 'actions-runner-controller' } }),
    ],
    ['webhookServer.service.ports[0].nodePort', server({ service: { ports: [{ port: 80, nodePort: 30080 }] } })],
    [
      'webhookServer.service.loadBalancerSourceRanges[0]',
      server({ service: { type: 'LoadBalancer', loadBalancerSourceRanges: ['10.0.0.1'] } }),
    ],
    ['webhookServer.ingress.hosts[0].host', server({ ingress: { hosts: [{ host: 'https://hooks.example.com' }] } })],
    ['webhookServer.ingress.hosts[0].paths[0].path', server({ ingress: { hosts: [{ paths: [{ path: 'github' }] }] } })],
    [
      'webhookServer.template.spec.containers[server].image is missing',
      server({ template: { spec: { containers: [{ name: 'server' }] } } }),
    ],
    ['actionsMetricsServer.replicas (2)', { actionsMetricsServer: { ...SIGNED, replicas: 2 } }],
  ])('%s', (text, props) => expect(() => synthController(props)).toThrow(`Platform/Arc: ${text}`));

  test('a second controller with the same Lease', () => {
    const { chart } = synthController();
    const second = (id, props = {}) =>
      new LegacyController(chart, id, { auth: GitHubAuth.token(TOKEN), includeCrds: false, ...props });
    expect(() => second('Second')).toThrow(
      'leaderElectionId ("actions-runner-controller") also names the Lease of Platform/Arc',
    );
    expect(second('Third', { leaderElectionId: 'third' }).name).toBe('third');
  });

  test('a scale-set controller with the same Lease', () => {
    const { chart } = synthController({ namespace: 'arc' });
    const props = { name: 'actions-runner-controller', namespace: 'arc', includeCrds: false };
    expect(() => new ScaleSetController(chart, 'Modern', props)).toThrow(
      'name ("actions-runner-controller") also names the Lease of Platform/Arc',
    );
  });
});

describeWith(['shared'], "beside the Helm chart's release", () => {
  const theirs = Yaml.load(
    shared('upstream', 'rendered', 'actions-runner-controller', 'app-enterprise-flags', 'manifests.yaml'),
  );
  const { metadata, spec } = find(theirs, 'Deployment');
  const { objects, manager } = synthController({
    ...{
      name: metadata.name,
      selector: spec.selector.matchLabels,
      auth: GitHubAuth.app(APP),
      authSecretName: 'github-auth',
    },
    ...{
      syncPeriod: '5m',
      scaleDownDelay: '2m',
      leaderElectionId: 'example-leader',
      logLevel: 'info',
      logFormat: 'json',
    },
    ...{
      statusUpdateHook: true,
      grantKubernetesMode: true,
      apiProxy: { runnerUrl: 'https://runner-proxy.example.com' },
    },
    runnerDefaults: {
      image: 'registry.example.com/runner:1.0.0',
      imagePullSecrets: ['runner-pull', 'dind-pull'],
      dockerImage: 'registry.example.com/dind:1.0.0',
      dockerRegistryMirror: 'https://mirror.example.com',
      dockerGid: 121,
    },
  });

  test('every object has its name', () => {
    const named = (list) => list.map((object) => `${object.kind} ${object.metadata.name}`);
    expect(named(objects)).toEqual(expect.arrayContaining(named(theirs)));
  });

  test('the flags and the webhooks are the same', () => {
    expect([...manager.args].sort()).toEqual([...spec.template.spec.containers[0].args].sort());
    const webhooksOf = (list) =>
      configurationsOf(list).flatMap(({ webhooks }) =>
        webhooks.map((one) => ({
          timeoutSeconds: 10,
          ...one,
          rules: one.rules.map((rule) => ({ scope: '*', ...rule })),
        })),
      );
    expect(webhooksOf(objects)).toEqual(webhooksOf(theirs));
  });

  test('the cluster-wide rights are the same, but for Leases', () => {
    const rightsOf = (list) =>
      new Set(
        list
          .filter(({ kind }) => kind === 'ClusterRole')
          .flatMap(({ rules }) => rules)
          .flatMap(({ apiGroups, resources, verbs }) =>
            resources.flatMap((resource) => verbs.map((verb) => `${verb} ${resource}.${apiGroups}`)),
          ),
      );
    const [ours, charts] = [rightsOf(objects), rightsOf(theirs)];
    expect([...ours].sort()).toEqual([...charts].filter((right) => !/leases/.test(right as string)).sort());
  });
});

test('all three processes log at info, since debug prints registration tokens', () => {
  const levelsOf = (props: object) =>
    synthController({ webhookServer: SIGNED, actionsMetricsServer: SIGNED, ...props })
      .objects.filter(({ kind }) => kind === 'Deployment')
      .flatMap(({ spec }) => spec.template.spec.containers[0].args.filter((arg) => arg.startsWith('--log-level')))
      .sort();
  expect(levelsOf({})).toEqual(Array(3).fill('--log-level=info'));
  expect(levelsOf({ logLevel: 'debug' })).toEqual(['--log-level=debug', '--log-level=info', '--log-level=info']);
});
