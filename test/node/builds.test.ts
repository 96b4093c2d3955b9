import { useNamespace } from './support/namespace';
import { useSite } from './support/servers';
import { addWorkVolume } from './support/volumes';
import { ContainerMode } from '../../src';

const namespace = useNamespace();
const mirror = useSite('mirror.public.test');

test.each(['startRunner', 'startGaroRunner'] as const)('%s gives a runner whose hooks run', async (start) => {
  const runner = await namespace[start]({
    jobStartedHook: 'echo "started as $(id -un) for \\$$((6 * 7))"\r\n',
    jobCompletedHook: 'echo completing\nfalse\necho went on',
  });
  const job = runner.queue(['echo working']);
  expect(await runner.resultOf(job)).toBe('failed');
  expect(job.log.match(/^(started|working|completing|went on).*/gm)).toEqual([
    'started as runner for $42',
    'working',
    'completing',
  ]);
});

test("the work folder and Docker's storage are on claims", async () => {
  await Promise.all([addWorkVolume(), addWorkVolume()]);
  const containerMode = ContainerMode.dind({
    workVolumeClaim: {},
    storageVolumeClaim: {},
    registryMirrors: [mirror.url],
  });
  const runner = await namespace.startRunner({ containerMode });
  const step = 'echo written >file; docker run -q --rm -v "$PWD:/work" busybox cat /work/file';
  expect(await runner.run([step])).toEqual(['written']);
  const { spec } = await runner.read();
  expect(spec.volumes.filter(({ ephemeral }) => ephemeral).map(({ name }) => name)).toEqual(['work', 'dind-storage']);
});

test("a rootless daemon's containers write as the runner, and find Docker's socket", async () => {
  const containerMode = ContainerMode.dind({
    rootless: true,
    image: 'registry.test/rootless/docker',
    registryMirrors: [mirror.url],
  });
  const runner = await namespace.startRunner({ containerMode });
  const outputs = await runner.run([
    "docker info --format '{{.SecurityOptions}}'",
    `docker run -q --rm --network none -v "$PWD:/shop" -v /var/run/docker.sock:/socket busybox \\
      sh -c 'test -S /socket && id -u >/shop/file'
    cat file; stat -c %U file`,
  ]);
  expect(outputs).toEqual([expect.stringContaining('name=rootless'), '0\nrunner']);
  await runner.succeeds();
});
