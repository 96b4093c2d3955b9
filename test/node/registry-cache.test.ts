import { Testing } from 'cdk8s';
import { useNamespace } from './support/namespace';
import { OutsideRegistry } from './support/outside';
import { startRegistryCache } from './support/registry-cache';
import { PRIVATE_CERTIFICATE, useSite } from './support/servers';
import { fetchFrom, SERVICES } from './support/steps';
import { describeWithUpstream } from './support/upstream';
import { CaCertificate, ContainerMode, RegistryCache } from '../../src';

const MB = 2 ** 20;
const containerMode = ContainerMode.dind();

// YAML would misread this password.
const [USER, PASSWORD] = ['0123', "*it's: #1"];
const hub = new OutsideRegistry({ isDockerHub: true, login: `${USER}:${PASSWORD}` });
beforeAll(() => hub.start());
afterAll(() => hub.stop());
beforeEach(() => {
  hub.forget();
  hub.options.bytesPerSecond = undefined;
});

const namespace = useNamespace();
const mirror = useSite('mirror.private.test');

const build = (image: string) =>
  `echo 'FROM ${image}' | docker build -q --output type=cacheonly - >/dev/null && echo built`;
const run = (image: string) => `docker run -q --rm --network none ${image} echo ran 2>/dev/null`;
const sentToJobs = () => hub.blobsSent.filter(({ client }) => !client.startsWith('Go-http-client'));

/** A cache of 1Gi keeps 205 MiB free, and stops at half of that. */
function onVolumeOf(sizeLimit: string) {
  const volumes = [{ name: 'storage', emptyDir: { medium: 'Memory', sizeLimit } }];
  return { storageSize: '1Gi', template: { spec: { volumes } } };
}

test('after one job, no layer comes from outside for others, which can read private images and change nothing', async () => {
  await namespace.add('Secret', 'login', { stringData: { username: USER, password: `${PASSWORD}\r\n` } });
  for (const name of ['private/tool', 'acme/base']) hub.addImage(name, MB);
  const { registryCache, pod } = await startRegistryCache(namespace, { loginSecretName: 'login' });
  const rootless = ContainerMode.dind({ rootless: true, image: 'registry.test/rootless/docker' });
  const [first, second, third] = await Promise.all([
    namespace.startRunner({ containerMode, registryCache }),
    namespace.startGaroRunner({ containerMode, registryCache }),
    namespace.startRunner({ containerMode: rootless, registryCache }),
  ]);
  const job = { services: SERVICES, steps: [fetchFrom('localhost'), run('private/tool'), build('acme/base')] };
  expect(await first.run(job)).toEqual(['served', 'ran', 'built']);
  expect(hub.blobsSent).not.toEqual([]);
  expect(sentToJobs()).toEqual([]);

  hub.forget();
  const status = (method: string, path: string) =>
    `curl -s -o /dev/null -w '%{http_code}' -X ${method} ${registryCache.url}/v2/library/httpd/${path}`;
  const writes = [status('POST', 'blobs/uploads/'), status('DELETE', 'manifests/latest')];
  expect(await second.run(job)).toEqual(['served', 'ran', 'built']);
  expect(await third.run([run('httpd'), ...writes])).toEqual(['ran', '405', '405']);
  expect(hub.blobsSent).toEqual([]);
  expect(await pod.log('registry')).not.toContain('#1');
});

test('a job runs while its cache is down, and only container builders get the mirrors', async () => {
  const registryCache = RegistryCache.fromAttributes(Testing.chart(), 'Hub', { name: 'absent', namespace: 'ci' });
  const runner = await namespace.startRunner({ containerMode, registryCache });
  const configOf = (name: string, options: string) =>
    `docker buildx create --name ${name} ${options} >/dev/null
    jq -r '.Nodes[0].Files["buildkitd.toml"] // "" | @base64d' ~/.docker/buildx/instances/${name}`;
  const steps = [
    fetchFrom('localhost'),
    build('busybox'),
    // As docker/setup-buildx-action does it.
    configOf('action', "--driver docker-container --buildkitd-flags '--allow-insecure-entitlement network.host'"),
    `echo 'debug = true' >own.toml; ${configOf('own', '--buildkitd-config own.toml')}`,
    configOf('remote', '--driver remote unix:///absent.sock --timeout 1s'),
  ];
  const outputs = await runner.run({ services: SERVICES, steps });
  expect(outputs.map((output) => output.trim())).toEqual([
    ...['served', 'built', expect.stringContaining("mirrors = ['absent.ci.svc:5000']"), 'debug = true', ''],
  ]);
});

test('a cache that fills up deletes its oldest layers, and a job outlives one that is too small for a layer', async () => {
  const { registryCache, pod, url } = await startRegistryCache(namespace, onVolumeOf('240Mi'));
  const [older, newer] = ['older', 'newer'].map((name) => hub.addImage(`acme/${name}`, 25 * MB));
  const read = async (digest: string) => (await (await fetch(`${url}/v2/acme/a/blobs/${digest}`)).blob()).size;
  const holds = async (digest: string) =>
    (await pod.exec('registry', ['find', '/var/lib/registry', '-path', `*/${digest.slice(7)}/data`])) !== '';
  await read(older);
  await pod.until('the first layer', () => holds(older));
  await pod.exec('registry', ['sh', '-c', "find /var/lib/registry -name data -exec touch -a -d '2020-01-01' {} +"]);
  await read(newer);
  await pod.until('room', async () => (await holds(newer)) && !(await holds(older)));
  expect(await read(older)).toBeGreaterThan(25 * MB);
  expect((await pod.read()).status.containerStatuses[0].restartCount).toBe(0);

  hub.addImage('acme/large', 250 * MB);
  hub.options.bytesPerSecond = 30 * MB;
  const runner = await namespace.startRunner({ containerMode, registryCache });
  expect(
    await runner.run([`printf 'FROM acme/large\\nRUN true' | docker build -q - >/dev/null && echo built`]),
  ).toEqual(['built']);
});

describeWithUpstream(['BUILDKITD_BINARY', 'BUILDCTL_BINARY'], "buildx's container builder", () => {
  const buildInContainer = `docker buildx create --use >/dev/null
    printf 'FROM scratch\\nCOPY --from=acme/base /noise /' | docker buildx build -q -o out - >/dev/null 2>log || cat log
    stat -c %s out/noise`;

  test('pulls through the cache, and past one that is down', async () => {
    hub.addImage('acme/base', MB);
    const { registryCache } = await startRegistryCache(namespace);
    const runner = await namespace.startRunner({ containerMode, registryCache });
    expect(await runner.run([buildInContainer])).toEqual([`${MB}`]);
    expect(sentToJobs()).toEqual([]);

    const absent = RegistryCache.fromAttributes(Testing.chart(), 'Hub', { name: 'absent', namespace: 'ci' });
    const next = await namespace.startRunner({ containerMode, registryCache: absent });
    expect(await next.run([buildInContainer])).toEqual([`${MB}`]);
    expect(sentToJobs().map(({ client }) => client)).toContainEqual(expect.stringMatching(/^buildkit/));
  });

  test('pulls from registryMirrors, and trusts the private CA', async () => {
    const runner = await namespace.startRunner({
      caCertificate: CaCertificate.fromPem(PRIVATE_CERTIFICATE.cert),
      containerMode: ContainerMode.dind({ registryMirrors: [mirror.url] }),
    });
    await runner.run([
      `docker buildx create --use\nprintf 'FROM scratch\\nCOPY --from=httpd /www /' | docker buildx build -o out -`,
    ]);
    expect(mirror.requests).toContainEqual(expect.stringContaining('/v2/library/httpd/blobs/'));
    expect(hub.blobsSent).toEqual([]);
  });
});
