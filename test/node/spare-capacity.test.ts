import { apply } from './support/cluster';
import { useNamespace } from './support/namespace';
import { isRunning, onePlaceholder, poolThatFillsTheNode } from './support/spare-capacity';
import { ContainerMode } from '../../src';

const [namespace, home] = [useNamespace(), useNamespace()];

const findsNoRoom = ({ status }: any) =>
  status.conditions?.some(({ message }: any) => /Insufficient memory/.test(message));

test('a runner displaces a placeholder on a full node, which then asks for another and returns after the job', async () => {
  await Promise.all([namespace.addQuota({ pods: '1' }), home.enforce('restricted')]);
  const pool = await poolThatFillsTheNode(namespace, home, {
    containerMode: ContainerMode.dind({ resources: { requests: { memory: '64Mi' } } }),
    template: { spec: { containers: [{ name: 'web', image: 'httpd' }] } },
  });
  await apply(pool.objects);
  const first = await onePlaceholder(home, isRunning);
  const pulled = first.spec.initContainers.map(({ image }: any) => image);
  expect(pulled).toEqual(expect.arrayContaining(['docker:dind', 'ghcr.io/actions/actions-runner:latest', 'httpd']));

  const runner = await namespace.createRunner(pool);
  await runner.listening();
  const second = await onePlaceholder(home, findsNoRoom);
  expect(second.metadata.uid).not.toBe(first.metadata.uid);
  expect(await runner.run(['echo done'])).toEqual(['done']);
  await namespace.deletePods();
  await onePlaceholder(home, isRunning);
});
