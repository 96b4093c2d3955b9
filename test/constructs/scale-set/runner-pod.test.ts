import { envOf, find, PEM, synthPool, withRunner } from './fixtures';
import { CaCertificate, ContainerMode } from '../../../src';

const caCertificate = CaCertificate.fromPem(PEM);
const containerMode = ContainerMode.dind();
const namesOf = (containers) => containers.map(({ name }) => name);

describe('a Docker runner', () => {
  test("waits for no init container or probe, and keeps the user's command and arguments", () => {
    const { pod, container, runner } = synthPool({ containerMode, ...withRunner({ command: ['own'], args: ['a'] }) });
    expect([namesOf(pod.initContainers), container('dind').startupProbe]).toEqual([['dind'], undefined]);
    expect(runner).toMatchObject({
      command: ['sh', '-ec', expect.stringContaining('until docker ps'), 'sh', 'own'],
      args: ['a'],
    });
  });

  test.each([
    ['changes the copy', { initContainers: [{ name: 'init-dind-externals', imagePullPolicy: 'Never' }] }],
    ['has an init container', { initContainers: [{ name: 'warm', image: 'docker:cli' }] }],
    ["uses the image's entry point", { containers: [{ name: 'runner', image: 'own', command: [] }] }],
  ])('starts in stages when the template %s', (_, spec) => {
    const { pod, container, runner } = synthPool({ containerMode, template: { spec } });
    expect(namesOf(pod.initContainers).slice(0, 2)).toEqual(['init-dind-externals', 'dind']);
    expect(container('dind').startupProbe.periodSeconds).toBe(1);
    expect(runner.command).not.toContain('sh');
  });
});

test('generated init containers take what they lack from the runner, but no device or privilege', () => {
  const resources = { limits: { memory: '1Gi' } };
  const own = { name: 'init-dind-externals', resources: { limits: { memory: '64Mi' } } };
  const template = withRunner({ securityContext: { runAsUser: 1001, privileged: true } }, { initContainers: [own] });
  const { container } = synthPool({
    containerMode,
    caCertificate,
    resources,
    gpu: {},
    imagePullPolicy: 'Never',
    ...template,
  });
  const { imagePullPolicy, resources: taken, securityContext } = container('init-ca-bundle');
  expect([imagePullPolicy, taken, securityContext]).toEqual(['Never', resources, { runAsUser: 1001 }]);
  expect(container(own.name)).toMatchObject({ ...own, imagePullPolicy: 'Never' });
});

describe('job pods', () => {
  const image = { image: 'acme/runner', imagePullSecrets: ['pull'] };

  test.each([
    ['kubernetes', { caCertificate }],
    ['kubernetesNoVolume', {}],
  ])("of %s() pull the runner's image through an account, which a workflow's credentials displace", (mode, props) => {
    const { objects, jobPod } = synthPool({ containerMode: ContainerMode[mode](), ...image, ...props });
    expect(jobPod.imagePullSecrets).toBeUndefined();
    expect(find(objects, 'ServiceAccount', jobPod.serviceAccountName).imagePullSecrets).toEqual([{ name: 'pull' }]);
  });

  test("get no pull secret when they do not use the runner's image", () => {
    const { objects, jobPod } = synthPool({ containerMode: ContainerMode.kubernetes(), ...image });
    expect(find(objects, 'ServiceAccount', jobPod.serviceAccountName).imagePullSecrets).toBeUndefined();
  });

  const asUser = (runAsUser, env?) => ({ jobPod: { env, template: { spec: { securityContext: { runAsUser } } } } });
  test.each([
    ['/github/home', { containerMode: ContainerMode.kubernetes(), podSecurity: 'restricted' }],
    ['/github', { containerMode: ContainerMode.kubernetesNoVolume(asUser(1001)) }],
    ['/own', { containerMode: ContainerMode.kubernetes(asUser(1001, { HOME: '/own' })) }],
    [undefined, { containerMode: ContainerMode.kubernetes(asUser(0)) }],
    [undefined, { containerMode: ContainerMode.kubernetes() }],
  ])('have the home %s (%#)', (home, props) => {
    expect(envOf(synthPool(props).jobPod.containers[0]).HOME).toBe(home);
  });
});

test("a runner whose user GitHub's image does not know has a home", () => {
  const homeOf = (runAsUser) => envOf(synthPool(withRunner({ securityContext: { runAsUser } })).runner).HOME;
  expect([homeOf(1001), homeOf(5000)]).toEqual([undefined, '/home/runner']);
});

test("a CA is mounted beside the image's own, and under a name that ends in .crt whatever its key", () => {
  const { runner } = synthPool({ caCertificate: CaCertificate.fromConfigMap('company', { key: 'root.pem' }) });
  expect(runner.volumeMounts.filter(({ name }) => name === 'github-server-tls-cert')).toMatchObject([
    { mountPath: '/usr/local/share/ca-certificates/root.pem', subPath: 'root.pem' },
    { mountPath: '/usr/local/share/ca-certificates/root.pem.crt', subPath: 'root.pem' },
  ]);
});
