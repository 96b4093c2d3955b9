import { startGitHub } from './support/github';
import { useNamespace } from './support/namespace';
import { PRIVATE_CERTIFICATE, TestServer, useSite } from './support/servers';
import { ALL_CLIENTS, clientsThatReach } from './support/steps';
import { CaCertificate, ContainerMode } from '../../src';

const namespace = useNamespace();
const [privateSite, publicSite] = [useSite('git.private.test'), useSite('git.public.test')];
const [mirror, ofImage] = [useSite('mirror.public.test'), useSite('git.image.test')];
const caCertificate = CaCertificate.fromPem(PRIVATE_CERTIFICATE.cert);

const moveGitHubBehindIt = async () => namespace.replaceGitHub(await startGitHub(PRIVATE_CERTIFICATE));

/** As a program that reads no variable would. */
const withSystemCas = ({ url }: TestServer) => `env -i curl -sS ${url} && echo trusted || true`;

test('without it, a runner trusts public sites alone', async () => {
  const runner = await namespace.startRunner();
  const outputs = await runner.run([publicSite, privateSite].flatMap(clientsThatReach));
  expect(outputs).toEqual([...ALL_CLIENTS, '', '', '']);
});

test('the runner, its tools, its system and Docker trust it, beside the public CAs', async () => {
  await moveGitHubBehindIt();
  const runner = await namespace.startRunner({ caCertificate, containerMode: ContainerMode.dind() });
  const steps = [privateSite, publicSite].flatMap((site) => [
    ...clientsThatReach(site),
    withSystemCas(site),
    `docker run -q --rm ${site.host}/library/busybox echo pulled`,
  ]);
  const trusting = [...ALL_CLIENTS, 'trusted', 'pulled'];
  expect(await runner.run(steps)).toEqual([...trusting, ...trusting]);
});

test('a container job and a Docker action trust it, beside the public CAs', async () => {
  const containerMode = ContainerMode.dind({ registryMirrors: [mirror.url] });
  const runner = await namespace.startRunner({ caCertificate, containerMode });
  const steps = [
    ...[privateSite, publicSite].flatMap(clientsThatReach),
    { image: 'debian', args: `curl -sS -w trusted ${privateSite.url}` },
  ];
  expect(await runner.run({ container: 'debian', steps })).toEqual([...ALL_CLIENTS, ...ALL_CLIENTS, 'trusted']);
});

test('the CAs that an image has added to its system stay', async () => {
  const runner = await namespace.startRunner({ caCertificate, image: 'registry.test/own-ca/runner' });
  const steps = ['ls /usr/local/share/ca-certificates', ...[ofImage, privateSite].map(withSystemCas)];
  expect(await runner.run(steps)).toEqual(['ca.crt\nimage.crt', 'trusted', 'trusted']);
});

test('a restricted runner trusts it without sudo', async () => {
  await Promise.all([namespace.enforce('restricted'), moveGitHubBehindIt()]);
  const runner = await namespace.startRunner({ caCertificate, podSecurity: 'restricted' });
  const outputs = await runner.run([privateSite, publicSite].flatMap(clientsThatReach));
  expect(outputs).toEqual([...ALL_CLIENTS, ...ALL_CLIENTS]);
});

test('the system trusts it when its key does not end in .crt', async () => {
  await namespace.add('ConfigMap', 'company', { data: { 'root.pem': PRIVATE_CERTIFICATE.cert } });
  const runner = await namespace.startRunner({
    caCertificate: CaCertificate.fromConfigMap('company', { key: 'root.pem' }),
  });
  expect(await runner.run([withSystemCas(privateSite)])).toEqual(['trusted']);
});

test('an image without a system bundle is not left trusting it alone', async () => {
  await moveGitHubBehindIt();
  const runner = await namespace.startRunner({ caCertificate, image: 'registry.test/no-ca-bundle/runner' });
  // Python's requests brings public CAs of its own, and drops them for this file.
  const [bundle] = await runner.run(['cat "$REQUESTS_CA_BUNDLE"']);
  expect(bundle).toContain(PRIVATE_CERTIFICATE.cert.trim());
  expect(bundle.match(/BEGIN CERTIFICATE/g)!.length).toBeGreaterThan(50);
});
