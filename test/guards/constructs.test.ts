import { App, Chart } from 'cdk8s';
import { ACME, objectsOf } from './support';
import { GaroOperator, GaroRunnerPool, LegacyController, RunnerScaleSet, ScaleSetController } from '../../src';
import { isGuard } from '../../src/fleet/kinds';
import { titleOf } from '../../src/fleet/objects';

const CONTROLLERS: Record<string, (chart: Chart, props?: object) => any> = {
  'scale-set': (chart, props) => new ScaleSetController(chart, 'Arc', props),
  legacy: (chart, props) => new LegacyController(chart, 'Arc', { auth: ACME.auth, ...props }),
  garo: (chart, props) => new GaroOperator(chart, 'Arc', props),
};
const addArc = CONTROLLERS['scale-set'];

const guardsOf = (build: (chart: Chart) => unknown) => objectsOf(build).filter(isGuard);
const coveredBy = (objects: any[]) => [...new Set(objects.flatMap(({ spec }) => spec?.paramRef?.namespace ?? []))];

describe.each(Object.entries(CONTROLLERS))('the guards of %s', (_family, addController) => {
  const withProps = (props: object) => guardsOf((chart) => addController(chart, { includeCrds: false, ...props }));

  test('have stable names', () => {
    expect(
      withProps({}).map(({ kind, metadata }) => `${kind.replace('ValidatingAdmission', '')} ${metadata.name}`),
    ).toMatchSnapshot();
  });

  test('are left out on request, and for a cluster before 1.30', () => {
    expect([...withProps({ guards: false }), ...withProps({ kubernetesVersion: 'v1.29.4-eks-1' })]).toEqual([]);
    expect(withProps({ kubernetesVersion: '1.30' })).toEqual(withProps({}));
    expect(() => withProps({ guards: true, kubernetesVersion: '1.29' })).toThrow(
      /kubernetesVersion.*no admission policies/,
    );
    expect(() => withProps({ kubernetesVersion: 'latest' })).toThrow(/kubernetesVersion.*write it like "1.30"/);
  });

  test("go before the controller in Argo CD's waves, whichever that is in", () => {
    const guards = withProps({ annotations: { 'argocd.argoproj.io/sync-wave': '-5' } });
    const waves = guards.map(({ kind, metadata }) => [kind, metadata.annotations['argocd.argoproj.io/sync-wave']]);
    expect(Object.fromEntries(waves)).toEqual({
      ValidatingAdmissionPolicy: '-7',
      ValidatingAdmissionPolicyBinding: '-6',
    });
  });
});

test("no two controllers' guards have the same name", () => {
  const titles = [
    ...Object.values(CONTROLLERS).map((add) => (chart: Chart) => add(chart, { includeCrds: false })),
    ...['one', 'two'].map((namespace) => (chart: Chart) => addArc(chart, { namespace, watchNamespace: namespace })),
  ].flatMap((build) => guardsOf(build).map(titleOf));
  expect(new Set(titles).size).toBe(titles.length);
});

test('a one-namespace controller without CRDs has guards only on request', () => {
  const props = { namespace: 'ci', watchNamespace: 'ci', includeCrds: false, createNamespace: false };
  expect(objectsOf((chart) => addArc(chart, props)).filter(({ metadata }) => !metadata.namespace)).toEqual([]);
  expect(coveredBy(guardsOf((chart) => addArc(chart, { ...props, guards: true })))).toEqual(['ci']);
});

test('confining a controller to one namespace leaves no policy behind', () => {
  const policiesWith = (props: object) =>
    guardsOf((chart) => addArc(chart, { includeCrds: false, guards: true, ...props })).flatMap(
      ({ spec }) => spec.policyName ?? [],
    );
  expect(new Set(policiesWith({ watchNamespace: 'ci' }))).toEqual(new Set(policiesWith({})));
});

test("the namespaces of the app's pools are covered, and a pool's own chart needs no cluster rights", () => {
  const app = new App();
  const [platform, pools] = [new Chart(app, 'Platform'), new Chart(app, 'Pools')];
  const controller = addArc(platform, {
    includeCrds: false,
    poolNamespaces: ['a'],
    teams: [{ namespace: 'b', users: ['u'] }],
  });
  new RunnerScaleSet(pools, 'Linux', { controller, namespace: 'c', ...ACME });
  expect(coveredBy(platform.toJson())).toEqual(['arc-systems', 'b', 'a', 'c']);
  expect(pools.toJson().filter(({ metadata }) => !metadata.namespace)).toEqual([]);
});

test('guards are written after the pools of their chart, so that kubectl deletes them last', () => {
  const objects = objectsOf((chart) => {
    const [arc, garo] = [
      addArc(chart, { includeCrds: false }),
      new GaroOperator(chart, 'Garo', { includeCrds: false }),
    ];
    new RunnerScaleSet(chart, 'First', { controller: arc, namespace: 'a', createNamespace: true, ...ACME });
    new GaroRunnerPool(chart, 'Second', { controller: garo, namespace: 'b', maxRunners: 1, ...ACME });
    new RunnerScaleSet(chart, 'Third', { controller: arc, namespace: 'c', ...ACME });
  });
  expect(
    objects
      .slice(objects.findIndex(isGuard))
      .filter((object) => !isGuard(object))
      .map(titleOf),
  ).toEqual([]);
});

test.each([
  ['poolDefaults', { poolDefaults: { kubernetesVersion: '1.28' } }, {}, false],
  ['a pool', {}, { kubernetesVersion: '1.28' }, false],
  ['a pool, against the controller', { kubernetesVersion: '1.34' }, { kubernetesVersion: '1.28' }, true],
  ['a pool, against guards', { guards: true }, { kubernetesVersion: '1.28' }, true],
])('an old version in %s', (_where, controllerProps, poolProps, isGuarded) => {
  const guards = guardsOf((chart) => {
    const controller = addArc(chart, { includeCrds: false, ...controllerProps });
    new RunnerScaleSet(chart, 'Early', { controller, namespace: 'ci', ...ACME });
    new RunnerScaleSet(chart, 'Linux', { controller, namespace: 'ci', ...ACME, ...poolProps });
  });
  expect(guards.length > 0).toBe(isGuarded);
});
