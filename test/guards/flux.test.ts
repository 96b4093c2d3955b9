import { ACME, objectsOf, ofKind, useGuardedCluster } from './support';
import { RunnerScaleSet, ScaleSetController } from '../../src';
import { isGuard } from '../../src/fleet/kinds';
import { titleOf } from '../../src/fleet/objects';
import { describeWith } from '../support/needs';
import { prune } from '../support/pruning';

const platform = objectsOf((chart) => new ScaleSetController(chart, 'Arc', { poolNamespaces: ['ci'] }));
const pools = objectsOf((chart) => {
  const attributes = { version: '0.14.2', namespace: 'arc-systems', serviceAccountName: 'arc' };
  const controller = ScaleSetController.fromAttributes(chart, 'Arc', attributes);
  new RunnerScaleSet(chart, 'Linux', { controller, namespace: 'ci', ...ACME });
});

describeWith(['cluster'], "pruning by Flux's rules", () => {
  const { api, install, tryDeleting, until } = useGuardedCluster();

  test('leaves the whole controller at every try while a pool drains, and removes it afterwards', async () => {
    const [pool, deployment] = [ofKind(pools, 'AutoscalingRunnerSet'), ofKind(platform, 'Deployment')];
    await install([...platform, ...pools]);
    await api.patch(pool, { metadata: { finalizers: ['example.com/running-job'] } });
    await until(() => tryDeleting([deployment]), 'ci/linux');

    await prune(api, 'Flux', pools, []);
    for (let attempt = 0; attempt < 2; attempt++) {
      expect((await prune(api, 'Flux', platform, [])).map(titleOf)).toEqual(platform.map(titleOf));
    }

    await api.patch(pool, { metadata: { finalizers: null } });
    await until(() => tryDeleting([deployment]), '');
    const left = (await prune(api, 'Flux', platform, [])).filter((object) => !isGuard(object));
    expect(new Set(left.map(({ kind }) => kind))).toEqual(new Set(['CustomResourceDefinition', 'Namespace']));
  });
});
