import { useNamespace } from './support/namespace';
import { PRIVATE_CERTIFICATE } from './support/servers';
import { nodeAction } from './support/steps';
import { CaCertificate, ContainerMode } from '../../src';

const namespace = useNamespace();
const caCertificate = CaCertificate.fromPem(PRIVATE_CERTIFICATE.cert);

test('a plain runner has sudo and no Docker, and its pod ends with the job', async () => {
  const runner = await namespace.startRunner();
  const steps = ['id -un; sudo id -un', 'docker ps &>/dev/null || echo no Docker', nodeAction("console.log('acted')")];
  expect(await runner.run(steps)).toEqual(['runner\nroot', 'no Docker', 'acted']);
  await runner.succeeds();
});

test('a step that fails ends its job, and the log says why', async () => {
  const runner = await namespace.startRunner();
  const job = runner.queue(['echo before; exit 3', 'echo after']);
  expect(await runner.resultOf(job)).toBe('failed');
  expect(job.log).toMatch(/^before\n##\[error\]Process completed with exit code 3\.$/m);
  expect(job.log).not.toMatch(/^after$/m);
});

test('the restricted preset runs where a plain runner is refused, and cannot become root', async () => {
  await namespace.enforce('restricted');
  await expect(namespace.startRunner()).rejects.toThrow('violates PodSecurity');
  const runner = await namespace.startRunner({ podSecurity: 'restricted' });
  const steps = ['id -u', 'sudo true 2>/dev/null || echo no sudo', 'git config --global user.name CI; echo "$HOME"'];
  expect(await runner.run(steps)).toEqual(['1001', 'no sudo', '/home/runner']);
});

test('a private image needs its pull secret', async () => {
  const image = 'registry.test/private/runner';
  await expect(namespace.startRunner({ image })).rejects.toThrow(/ErrImagePull|ImagePullBackOff/);
  await namespace.startRunner({ image, imagePullSecrets: [await namespace.addPullSecret()] });
});

test('a variable expands another whose name sorts after its own', async () => {
  const runner = await namespace.startRunner({ env: { ROOT: '/mnt', CACHE: '$(ROOT)/cache' } });
  expect(await runner.run(['echo "$CACHE"'])).toEqual(['/mnt/cache']);
});

describe('generated init containers', () => {
  test('pass a quota that the runner and the daemon pass', async () => {
    await namespace.addQuota({ 'requests.cpu': '4', 'limits.memory': '8Gi' });
    const resources = { requests: { cpu: '10m', memory: '64Mi' }, limits: { memory: '1Gi' } };
    await namespace.startRunner({ resources, caCertificate, containerMode: ContainerMode.dind({ resources }) });
  });

  test("follow the runner's imagePullPolicy", async () => {
    // Leaves the image on the node, from where it needs no secret.
    const image = 'registry.test/private/runner';
    await namespace.startRunner({ image, imagePullSecrets: [await namespace.addPullSecret()] });
    await namespace.startRunner({
      image,
      imagePullPolicy: 'Never',
      caCertificate,
      containerMode: ContainerMode.dind(),
    });
  });

  test("run as the runner's user", async () => {
    const containers = [{ name: 'runner', securityContext: { runAsUser: 1001 } }];
    const template = { spec: { securityContext: { runAsNonRoot: true }, containers } };
    await namespace.startRunner({ template, caCertificate });
  });
});
