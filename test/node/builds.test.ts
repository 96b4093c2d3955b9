import { useNamespace } from './support/namespace';
import { useSite } from './support/servers';
import { addWorkVolume } from './support/volumes';
import { ContainerMode } from '../../src';

const namespace = useNamespace();
const [mirror, inCluster] = [useSite('mirror.public.test'), useSite('hub.cache.svc')];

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

test('a hook is run by the program in its #! line', async () => {
  const runner = await namespace.startRunner({
    jobStartedHook: '#!/usr/bin/env perl\nprint "started by " . "Perl\\n";',
  });
  const job = runner.queue(['true']);
  await runner.outputsOf(job);
  expect(job.log).toMatch(/^started by Perl$/m);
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

test("a rootless daemon finds a mirror by its Service's name, and its containers write as the runner", async () => {
  const containerMode = ContainerMode.dind({
    rootless: true,
    image: 'registry.test/rootless/docker',
    registryMirrors: [inCluster.url],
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
