import { BUILDKIT_VARIABLES, TestBuildCache } from './support/build-cache';
import { kubectl } from './support/cluster';
import { useGate } from './support/gate';
import { useNamespace } from './support/namespace';
import { OutsideRegistry } from './support/outside';
import { dockerAction } from './support/steps';
import { describeWithUpstream } from './support/upstream';
import { addWorkVolume } from './support/volumes';
import { ContainerMode, RunnerScaleSetProps } from '../../src';
import { podFile } from '../../src/constructs/common/pod-file';

const namespace = useNamespace();
const gate = useGate();
const outside = new OutsideRegistry({ login: 'shop:secret' });
beforeAll(() => outside.start());
afterAll(() => outside.stop());

const containerMode = ContainerMode.dind();
const IS_DOWN = /^##\[warning\]The build cache does not answer, so this build runs locally\.$/m;

/** Its layer holds a random stamp, which repeats only if the layer came from the cache. */
function dockerfile(...more: string[]) {
  const lines = [`FROM ${outside.host}/library/busybox`, 'RUN cat /proc/sys/kernel/random/uuid >/stamp', ...more];
  return `cat >Dockerfile <<'END'\n${lines.join('\n')}\nEND`;
}
const STAMP = expect.stringMatching(/^[\da-f-]{36}$/);
/** curl has connected, and the server has ended the handshake or the connection. */
const CUT_OFF = expect.stringMatching(/curl: \((16|35|55|56)\)/);
const SHOW_STAMP = 'docker run --rm --network none shop cat /stamp';

test('a Docker pool whose cache is down builds locally, and says so', async () => {
  const { construct: buildCache } = new TestBuildCache(namespace);
  const runner = await namespace.startRunner({ containerMode, buildCache });
  const job = runner.queue([dockerfile(), 'docker build -q -t shop -f - . <Dockerfile', SHOW_STAMP]);
  expect(await runner.outputsOf(job)).toEqual(['', expect.stringMatching(IS_DOWN), STAMP]);
});

describeWithUpstream(BUILDKIT_VARIABLES, 'a build cache', () => {
  let cache: TestBuildCache;
  beforeEach(async () => (cache = await new TestBuildCache(namespace).start()));

  const startRunner = (props: Partial<RunnerScaleSetProps> = { containerMode }) =>
    namespace.startRunner({ buildCache: cache.construct, ...props });

  /** Gives the stamp of the image that `docker run` finds after this command. */
  async function stampAfter(build: string, starting = startRunner()) {
    const [, log, stamp] = await (await starting).run([dockerfile(), build, SHOW_STAMP]);
    expect(log).not.toMatch(/without the build cache|does not answer/);
    return stamp;
  }

  test("gives later jobs an earlier one's layers, under each form of the command and after a restart", async () => {
    const stamp = await stampAfter('docker build -t shop .');
    expect(stamp).toEqual(STAMP);
    await kubectl(['delete', 'pod', '-n', namespace.name, cache.pod.name]);
    await cache.ready();
    outside.forget();

    const forms = [
      'docker buildx build -t shop .',
      'docker image build -t shop - <Dockerfile',
      'sudo docker build -t shop --file=Dockerfile .',
      'docker tag "$(docker build -q .)" shop',
      `echo 'target "default" { tags = ["shop"] }' >docker-bake.hcl; docker buildx bake`,
      'docker buildx build --builder build-cache -t shop .',
    ];
    const steps = forms.map((form) => `{ ${form}; } &>log || cat log; ${SHOW_STAMP}; docker rmi shop >/dev/null`);
    expect(await (await startRunner()).run([dockerfile(), ...steps])).toEqual(['', ...forms.map(() => stamp)]);

    const rootless = ContainerMode.dind({ rootless: true, image: 'registry.test/rootless/docker' });
    expect(await stampAfter('docker build -t shop .', startRunner({ containerMode: rootless }))).toBe(stamp);
    const garo = namespace.startGaroRunner({ containerMode, buildCache: cache.construct });
    expect(await stampAfter('docker build -t shop .', garo)).toBe(stamp);
    expect(outside.blobsSent).toEqual([]);
  });

  test("builds Docker actions, and uses the job's login, also with the image store of Docker 29", async () => {
    const text = '{"features": {"containerd-snapshotter": true}}';
    const template = podFile({ name: 'daemon-json', container: 'dind', path: '/etc/docker/daemon.json', text });
    const runner = await startRunner({ containerMode, template });
    const image = `${outside.host}/private/${namespace.name}`;
    const { action } = dockerAction('echo acted') as any;
    const job = runner.queue([
      { action: { ...action, Dockerfile: action.Dockerfile.replace('busybox', `${outside.host}/library/busybox`) } },
      `${dockerfile()}\n! docker build -q --push -t ${image} . 2>/dev/null`,
      `docker login -u shop --password-stdin ${outside.host} <<<secret; docker build -q --push -t ${image} .`,
      `echo FROM ${image} | docker build -q -t shop - >/dev/null; ${SHOW_STAMP}`,
      `docker run --rm "$(docker build -q .)" cat /stamp`,
    ]);
    const [acted, , , stamp, again] = await runner.outputsOf(job);
    expect([acted, stamp, again]).toEqual([expect.stringMatching(/acted$/), STAMP, stamp]);
    expect(job.log).not.toMatch(/without the build cache|does not answer/);
    expect(await cache.pod.exec('buildkitd', ['buildctl', 'du', '-v'])).toContain('main.sh');
    expect(await cache.pod.exec('buildkitd', ['buildctl', 'debug', 'workers', '-v'])).toMatch(
      /Maximum used space:\s+7\.5/,
    );
  });

  test('leaves to the local daemon the builds that need it, and fails those that are wrong', async () => {
    const runner = await startRunner();
    const job = runner.queue([
      `${dockerfile('RUN mkdir /folder')}\ndocker build -q -t acme/shop . >/dev/null; docker run --rm acme/shop stat -c %A /folder`,
      `printf 'ARG BASE\\nFROM $BASE\\nRUN true' | docker build -q --build-arg BASE=acme/shop -`,
      'docker build -q --network host .',
      `! echo "FROM ${outside.host}/library/busybox\nRUN exit 3" | docker build -q - 2>log; grep -c 'locally\\|without' log || true`,
    ]);
    expect(await runner.outputsOf(job)).toEqual([
      'drwxr-xr-x',
      expect.stringContaining("Building without the build cache, since it may use the job's own image shop."),
      expect.stringContaining('Building without the build cache, since it uses --network.'),
      '0',
    ]);
  });

  const pushed = () => `${outside.host}/shop/${namespace.name}`;
  async function expectPushed() {
    const runner = await startRunner();
    const [stamp] = await runner.run([`docker run -q --rm ${pushed()} cat /stamp`]);
    expect(stamp).toEqual(STAMP);
    expect(await stampAfter('docker build -t shop .')).toBe(stamp);
  }

  test('lets a restricted pool without Docker build and push', async () => {
    const runner = await startRunner({ podSecurity: 'restricted' });
    await runner.run([dockerfile(), 'docker build .', `docker buildx build --push -t ${pushed()} .`]);
    await expectPushed();
  });

  describeWithUpstream(['K8S_HOOK'], 'in Kubernetes mode', () => {
    test("lets a job's pod build and push", async () => {
      await addWorkVolume();
      const runner = await startRunner({ containerMode: ContainerMode.kubernetes() });
      await runner.run({ container: 'docker:cli', steps: [dockerfile(), `docker build --push -t ${pushed()} .`] });
      await expectPushed();
    });
  });

  test("refuses a client without a certificate, and one with another cache's", async () => {
    const other = new TestBuildCache(namespace, { name: 'other' });
    await other.issueCertificates();
    const volumes = [{ name: 'other', secret: { secretName: other.construct.clientSecretName } }];
    const containers = [{ name: 'runner', volumeMounts: [{ name: 'other', mountPath: '/other' }] }];
    const runner = await startRunner({ template: { spec: { containers, volumes } } });
    const [own, address] = ['/etc/build-cache/client', `builds.${namespace.name}.svc:1234`];
    const call = (folder?: string) =>
      `curl -sS --http2 -o /dev/null -w '%{http_code}' --cacert ${own}/ca.crt ${
        folder ? `--cert ${folder}/tls.crt --key ${folder}/tls.key` : ''
      } https://${address} || true`;
    expect(await runner.run([call(own), call(), call('/other')])).toEqual(['415', CUT_OFF, CUT_OFF]);
  });

  test('lets a build finish when its pod is evicted', async () => {
    const runner = await startRunner();
    const waiting = dockerfile(`RUN ${gate.step.replace('curl -sS', 'wget -qO-')}`, 'RUN echo after >/stamp');
    const job = runner.queue([waiting, 'docker build -t shop .', SHOW_STAMP]);
    expect((await gate.survive(runner, job, () => cache.pod.evict()))[2]).toBe('after');
    expect(job.log).not.toMatch(IS_DOWN);
    await cache.pod.goes();
    await cache.ready();
  });

  test('is replaced by the local daemon if it dies during a build', async () => {
    cache = await new TestBuildCache(namespace, { name: 'brief', drainTimeoutMinutes: 0 }).start();
    const runner = await startRunner();
    const onCache = `RUN ! grep -qs buildkitd /proc/[0-9]*/comm || ${gate.step.replace('curl -sS', 'wget -qO-')}`;
    const job = runner.queue([dockerfile(onCache), 'docker build -t shop - <Dockerfile', SHOW_STAMP]);
    await gate.reachedBy(runner, job);
    await kubectl(['scale', '-n', namespace.name, 'deployment/brief', '--replicas=0']);
    expect(await runner.outputsOf(job)).toEqual(['', expect.stringMatching(IS_DOWN), STAMP]);
  });

  test('starts again when its certificate is renewed', async () => {
    await cache.issueCertificates();
    const restarts = async () => (await cache.pod.read()).status.containerStatuses[0].restartCount;
    await cache.pod.until('a restart', restarts);
    await cache.ready();
    expect(await stampAfter('docker build -t shop .')).toEqual(STAMP);
  });
});
