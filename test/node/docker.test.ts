import { useNamespace } from './support/namespace';
import { useSite } from './support/servers';
import { dockerAction, fetchFrom, nodeAction, SERVICES } from './support/steps';
import { ContainerMode } from '../../src';

const namespace = useNamespace();
const [first, second] = [useSite('first.public.test'), useSite('second.public.test')];

const MTU_OF_NETWORKS = `docker network create job >/dev/null
  for network in bridge job; do docker run -q --rm --network $network busybox cat /sys/class/net/eth0/mtu; done`;
const FINDS_EXTERNALS = 'docker run -q --rm -v /home/runner/externals:/__e:ro busybox ls /__e/node20/bin';

describe.each([
  ["a scale set's Docker", 'startRunner', 'dind'],
  ["garo's Docker", 'startGaroRunner', 'docker'],
] as const)('%s', (_, start, daemon) => {
  test('runs and builds images, Docker actions and services, with the MTU and the first mirror', async () => {
    const containerMode = ContainerMode.dind({ mtu: 1280, registryMirrors: [first.url, second.url] });
    const runner = await namespace[start]({ containerMode });
    expect(await runner.listenedAfterDocker(daemon)).toBe(true);
    const steps = [
      `docker run -q --rm -v "$PWD:/source" busybox sh -c 'echo from a container >/source/file'
      printf 'FROM busybox\\nCOPY file /\\nRUN echo and a build >>/file' | docker build -q -t shop -f - . >/dev/null
      docker run --rm shop cat /file`,
      dockerAction('cat file; grep -ao "INPUT_WHO-TO-GREET=[a-z]*" /proc/1/environ'),
      { image: 'busybox', args: 'cat file' },
      fetchFrom('localhost'),
      MTU_OF_NETWORKS,
    ];
    expect(await runner.run({ services: SERVICES, steps })).toEqual([
      'from a container\nand a build',
      'from a container\nINPUT_WHO-TO-GREET=world',
      'from a container',
      'served',
      '1280\n1280',
    ]);
    expect(first.requests).toContain('/v2/library/busybox/manifests/latest');
    expect(second.requests).toEqual([]);
    // garo's operator deletes the pod, whose daemon is an ordinary container.
    if (start === 'startRunner') await runner.succeeds();
  });

  test("runs a container job, which has all of the runner's externals and reaches its services", async () => {
    const runner = await namespace[start]({ containerMode: ContainerMode.dind({ registryMirrors: [first.url] }) });
    const listing = (folder: string) => `cd ${folder} && find node* -type f -printf '%p %s\\n' | sort | md5sum`;
    const inImage = await runner.exec('runner', ['sh', '-c', listing('/home/runner/externals')]);
    const steps = [listing('/__e'), 'id -un', nodeAction('console.log(process.execPath)'), fetchFrom('web')];
    expect(await runner.run({ container: 'debian', services: SERVICES, steps })).toEqual([
      inImage,
      'root',
      '/__e/node20/bin/node',
      'served',
    ]);
  });
});

describe("a scale set's Docker", () => {
  // Longer than the runner takes to start.
  const slowDaemon = { name: 'dind', env: [{ name: 'STAND_IN_DELAY', value: '6' }] };
  const ownCommand = { command: ['/home/runner/bin/Runner.Listener', 'run'] };
  describe.each(['1.34', '1.28'])('when it is slow, in a pod for Kubernetes %s', (kubernetesVersion) => {
    const start = (own: object) =>
      namespace.startRunner({
        containerMode: ContainerMode.dind(),
        kubernetesVersion,
        template: { spec: { containers: [slowDaemon, { name: 'runner', ...own }] } },
      });

    test.each([
      ["a user's own command", ownCommand],
      ["an image's own entry point", { image: 'registry.test/self-starting/runner', command: [] }],
    ])('answers before the runner listens, which starts by %s and does not wait', async (_, own) => {
      expect(await (await start(own)).listenedAfterDocker()).toBe(true);
    });

    test('answers before a runner listens whose image has no docker command', async () => {
      const runner = await start({ ...ownCommand, image: 'registry.test/no-docker/runner' });
      expect(await runner.listenedAfterDocker()).toBe(true);
      expect(await runner.run(['curl -sS --unix-socket /var/run/docker.sock http://docker/_ping'])).toEqual(['OK']);
    });
  });

  test("answers before a user's init container starts, on a socket that the user has moved", async () => {
    const volumeMounts = [{ name: 'dind-sock', mountPath: '/run/docker' }];
    const socket = '--host=unix:///run/docker/docker.sock';
    const initContainers = [
      { name: 'dind', args: ['dockerd', socket, '--group=123', `--registry-mirror=${first.url}`], volumeMounts },
      { name: 'warm', image: 'docker', command: ['docker', socket, 'ps'], volumeMounts },
    ];
    const runner = await namespace.startRunner({
      containerMode: ContainerMode.dind(),
      template: { spec: { initContainers } },
    });
    expect(await runner.run([FINDS_EXTERNALS])).toEqual(['node']);
  });
});
