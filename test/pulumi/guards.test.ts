import * as pulumi from '@pulumi/pulumi';
import { deploy, FAMILIES } from './families';
import { Registered, run, unknown } from './mocks';
import { GitHubAuth, GitHubScope, RunnerScaleSet, ScaleSetController } from '../../src/pulumi';

jest.mock('../../src/crds', () => jest.requireActual('./small-crds').SMALL_CRDS);

const guardsIn = (objects: Registered[]) => objects.filter(({ id }) => id.startsWith('ValidatingAdmissionPolicy'));
const coveredIn = (objects: Registered[]) => [
  ...new Set(guardsIn(objects).flatMap(({ inputs }) => inputs.spec.paramRef?.namespace ?? [])),
];

function addPool(controller: ScaleSetController, name: string, args: object = {}) {
  const [github, auth] = [GitHubScope.organization('acme'), GitHubAuth.fromSecretName('app')];
  new RunnerScaleSet(name, { controller, github, auth, namespace: name, ...args });
}

test.each(FAMILIES)('the guards of a $controller are typed, and outlast its Deployment', async (family) => {
  const { objects, before } = await run(() => void deploy(family));
  const guards = guardsIn(objects);
  expect(guards).not.toEqual([]);
  expect(guards.filter(({ type }) => !type.startsWith('kubernetes:admissionregistration.k8s.io/v1:'))).toEqual([]);
  expect(before('Deployment arc/arc')).toEqual(expect.arrayContaining(guards.map(({ id }) => id)));
});

test('they cover the plain namespaces of the pools that are declared with the controller', async () => {
  const { objects } = await run(() => {
    const controller = new ScaleSetController('arc', { poolNamespaces: ['named'] });
    addPool(controller, 'plain');
    addPool(controller, 'second', { namespace: 'plain' });
    addPool(controller, 'output', { namespace: controller.namespace.apply(() => 'output') });
    return { late: pulumi.output(Promise.resolve().then(() => addPool(controller, 'late'))) };
  });
  expect(coveredIn(objects).sort()).toEqual(['arc-systems', 'named', 'plain']);
});

test.each([
  [{ guards: false }, {}],
  [{ kubernetesVersion: pulumi.output('1.29') }, {}],
  [{}, { kubernetesVersion: '1.29' }],
])('there are none with %j and a pool with %j', async (ofController, ofPool) => {
  const { objects } = await run(() => addPool(new ScaleSetController('arc', ofController), 'ci', ofPool));
  expect(guardsIn(objects)).toEqual([]);
});

test.each([{}, { watchNamespace: 'ci' }])("with %j, the controller's namespace is in no URN", async (args) => {
  const urns = async (namespace: pulumi.Input<string>) => {
    const { objects, warnings } = await run(() => void new ScaleSetController('arc', { namespace, ...args }));
    expect(warnings).toEqual([]);
    return objects.map(({ urn }) => urn).sort();
  };
  const expected = await urns('arc-systems');
  for (const namespace of ['arc', 'twins', unknown()]) expect(await urns(namespace)).toEqual(expected);
});
