import { GITHUB_NETWORK } from './machine/addresses';
import { startNamedGitHub } from './support/github';
import { useNamespace } from './support/namespace';
import { besidesGitHub, useProxy, useSite } from './support/servers';
import { CALL_API_SERVER, fetchFrom, SERVICES } from './support/steps';
import { ContainerMode } from '../../src';

const namespace = useNamespace();
const proxy = useProxy();
const [forCurl, forDocker, inside] = ['curl', 'docker', 'inside'].map((name) => useSite(`${name}.public.test`));

const settings = (noProxy = ['inside.public.test']) => ({
  http: { url: proxy.url },
  https: { url: proxy.url },
  noProxy,
});

describe.each([
  ['a scale set', 'startRunner'],
  ['garo', 'startGaroRunner'],
] as const)('in %s', (_, start) => {
  test('the runner, its steps and the Docker daemon use the proxy, except for the hosts of noProxy', async () => {
    const runner = await namespace[start]({ proxy: settings(), containerMode: ContainerMode.dind() });
    expect(proxy.requests).toContain(`${new URL(namespace.github.url).host}:443`);
    await runner.run([
      ...[forCurl, inside].map(({ url }) => `curl -sSf ${url}`),
      ...[forDocker, inside].map(({ host }) => `docker pull ${host}/library/busybox`),
    ]);
    expect(besidesGitHub(proxy)).toEqual([forCurl.host, forDocker.host]);
  });

  test.each([
    ['a step reaches localhost', undefined, 'localhost'],
    ['a container job reaches its services', 'debian', 'web'],
  ])('%s directly, with noProxy unset', async (_title, image, host) => {
    const containerMode = ContainerMode.dind({ registryMirrors: [forDocker.url] });
    const runner = await namespace[start]({ proxy: { ...settings(), noProxy: undefined }, containerMode });
    const steps = [fetchFrom(host), `curl -sSf ${forCurl.url}`];
    expect(await runner.run({ container: image, services: SERVICES, steps })).toEqual(['served', '']);
    expect(besidesGitHub(proxy)).toEqual([forDocker.host, forCurl.host]);
  });

  test('the runner goes directly to a GitHub in a range of noProxy', async () => {
    const runner = await namespace[start]({ proxy: settings([`${GITHUB_NETWORK}.0/24`]) });
    await runner.run([`curl -sSf ${forCurl.url}`]);
    expect(proxy.requests).toEqual([forCurl.host]);
  });
});

test('the runner and its steps go directly to the hosts that a star in noProxy covers', async () => {
  namespace.replaceGitHub(await startNamedGitHub('github.public.test'));
  const runner = await namespace.startRunner({ proxy: settings(['*.public.test']) });
  await runner.run([`curl -sSf ${inside.url}`, 'curl -s http://elsewhere.test/']);
  expect(proxy.requests).toEqual(['http://elsewhere.test/']);
});

test.each([
  ['Docker', ContainerMode.dind()],
  ['job pods', ContainerMode.kubernetesNoVolume({ requireJobContainer: false, exposeSecretsToJobs: true })],
])('steps on a runner with %s reach the API server directly, with noProxy set', async (_, containerMode) => {
  const runner = await namespace.startRunner({ proxy: settings(), containerMode });
  await runner.run([CALL_API_SERVER]);
  expect(besidesGitHub(proxy)).toEqual([]);
});
