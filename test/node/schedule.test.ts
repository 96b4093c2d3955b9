import { apply, kubectl } from './support/cluster';
import { installCrds } from './support/crds';
import { useNamespace } from './support/namespace';
import { Pod } from './support/pod';
import { scaleSet } from './support/pools';
import { eventually } from '../support/control-plane';

const namespace = useNamespace();

test("a schedule's Job sets the pool's minimum, as a restricted pod", async () => {
  await installCrds('scale-set');
  await namespace.enforce('restricted');
  const { resource, objects } = scaleSet(namespace, {
    podSecurity: 'restricted',
    minRunners: 1,
    minRunnersSchedule: { timeZone: 'Europe/Berlin', windows: [{ start: '08:00', end: '18:00', minRunners: 5 }] },
  });
  // Suspended, so that the time of day does not matter.
  const suspend = (object: any) =>
    object.kind === 'CronJob' ? { ...object, spec: { ...object.spec, suspend: true } } : object;
  await apply([resource!, ...objects.map(suspend)]);

  const inNamespace = (...args: string[]) => kubectl([...args, '-n', namespace.name]);
  const minimums = [];
  for (const cronJob of (await inNamespace('get', 'cronjobs', '-o', 'name')).split('\n')) {
    const job: string = `tick-${minimums.length}`;
    await inNamespace('create', 'job', job, `--from=${cronJob}`);
    const { metadata } = await eventually(job, async () =>
      (await namespace.pods()).find((pod) => pod.metadata.labels['job-name'] === job),
    );
    await new Pod(namespace.name, metadata.name).succeeds();
    minimums.push(await inNamespace('get', 'autoscalingrunnerset/linux', '-o', 'jsonpath={.spec.minRunners}'));
  }
  expect(minimums.sort()).toEqual(['1', '5']);
});
