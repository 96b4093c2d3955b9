import * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { App, Chart } from 'cdk8s';
import { add, sha, widget } from './charts';
import { failure, run, unknown, UNKNOWN } from './mocks';
import { ScaleSetController } from '../../src';
import { Cdk8sChart, Cdk8sChartArgs } from '../../src/pulumi';

function shop(app: App) {
  const chart = new Chart(app, 'Shop', { namespace: 'shop' });
  const service = add(chart, 'v1', 'Service', 'web', { spec: { ports: [{ port: 80 }] } });
  const web = add(chart, 'apps/v1', 'Deployment', 'web', { spec: {} });
  web.addDependency(service);
  add(chart, 'example.com/v1', 'Widget', 'w').addDependency(web);
  add(chart, 'rbac.authorization.k8s.io/v1', 'RoleBinding', 'web', { roleRef: { kind: 'ClusterRole', name: 'web' } });
  add(chart, 'rbac.authorization.k8s.io/v1', 'ClusterRole', 'web');
  add(chart, 'v1', 'Secret', 'web', { stringData: { password: 'plain' } });
  add(chart, 'apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.com', { spec: {} });
  add(chart, 'v1', 'Namespace', 'shop');
  return chart;
}
const deployShop = (args: Partial<Cdk8sChartArgs<object>> = {}, options?: pulumi.ComponentResourceOptions) =>
  new Cdk8sChart('c', { define: shop, ...args }, options);

describe('resources', () => {
  test('are the objects that cdk8s synthesises, under URNs that must never change', async () => {
    const { resources, objects } = await run(() => void deployShop());
    expect(resources.map(({ type, name }) => `${type}::${name}`).sort()).toEqual([
      'cdk8s-actions-runners:index:Cdk8sChart::c',
      'kubernetes:apiextensions.k8s.io/v1:CustomResourceDefinition::c/widgets.example.com',
      'kubernetes:apps/v1:Deployment::c/shop/web',
      'kubernetes:core/v1:Namespace::c/shop',
      'kubernetes:core/v1:Secret::c/shop/web',
      'kubernetes:core/v1:Service::c/shop/web',
      'kubernetes:example.com/v1:Widget::c/shop/w',
      'kubernetes:rbac.authorization.k8s.io/v1:ClusterRole::c/web',
      'kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::c/shop/web',
    ]);
    expect(objects.map(({ inputs }) => inputs)).toEqual(expect.arrayContaining(shop(new App()).toJson()));
  });

  test('follow what they need and what they were declared to depend on, but never a Service', async () => {
    const { before } = await run(() => void deployShop());
    expect(before('Deployment c/shop/web').sort()).toEqual([
      'ClusterRole c/web',
      'CustomResourceDefinition c/widgets.example.com',
      'Namespace c/shop',
      'RoleBinding c/shop/web',
      'Secret c/shop/web',
    ]);
    expect(before('Widget c/shop/w')).toContain('Deployment c/shop/web');
    expect(before('Service c/shop/web')).not.toContain('Deployment c/shop/web');
  });

  test.each([
    [undefined, ['CustomResourceDefinition c/widgets.example.com']],
    [false, []],
  ])('with retainCrds %s, these are retained: %j', async (retainCrds, retained) => {
    const { objects } = await run(() => void deployShop({ retainCrds }));
    expect(objects.filter(({ request }) => request.getRetainondelete()).map(({ id }) => id)).toEqual(retained);
  });

  test("a Namespace is retained if one of the library's constructs made it", async () => {
    const define = (app: App) =>
      new ScaleSetController(shop(app), 'Arc', { includeCrds: false, namespace: 'arc', poolNamespaces: ['ci'] });
    const { objects } = await run(() => void deployShop({ define, retainCrds: false }));
    const namespaces = objects.filter(({ inputs }) => inputs.kind === 'Namespace');
    const retained = namespaces.map(({ inputs, request }) => [inputs.metadata.name, request.getRetainondelete()]);
    expect(Object.fromEntries(retained)).toEqual({ ci: true, shop: false, arc: true });
  });

  test('skipAwait annotates only what the provider would wait for', async () => {
    const { objects } = await run(() => void deployShop({ skipAwait: true }));
    const skipped = objects.filter(({ inputs }) => inputs.metadata.annotations?.['pulumi.com/skipAwait'] === 'true');
    expect(skipped.map(({ inputs }) => inputs.kind).sort()).toEqual(['Deployment', 'Service']);
  });

  test('depend on the resources that inputs come from, and others can depend on them', async () => {
    const { get, objects } = await run(() => {
      const source = new k8s.core.v1.ConfigMap('source', { data: { size: 'L' } });
      const chart = widget({ size: source.data.size }, (spec) => spec);
      new k8s.core.v1.ConfigMap('later', {}, { dependsOn: chart });
    });
    expect(objects).toHaveLength(3);
    expect(get('Widget c/w').dependencies).toEqual(['ConfigMap source']);
    expect(get('ConfigMap later').dependencies).toEqual(['Widget c/w']);
  });
});

describe('unknown inputs', () => {
  test('make unknown every field derived from them, and no other', async () => {
    const { get, warnings } = await run(() => {
      const partly = pulumi.output({ host: unknown(), port: 443 });
      widget({ partly, count: unknown<number>(), token: pulumi.secret(unknown()) }, (values) => {
        if (typeof values.count !== 'number') throw new Error('count must be a number');
        return { ...values.partly, hash: sha(values.partly.host), double: values.count * 2, token: values.token };
      });
    });
    const { inputs } = get('Widget c/w');
    expect(inputs.spec).toEqual({ host: UNKNOWN, port: 443, hash: UNKNOWN, double: UNKNOWN, token: UNKNOWN });
    expect(warnings).toEqual([]);
  });

  test('are refused in a name', async () => {
    const define = (app: App, { names }: any) => add(new Chart(app, 'Chart'), 'v1', 'ConfigMap', names[0]);
    expect(await failure(() => new Cdk8sChart('c', { inputs: { names: [unknown()] }, define }))).toMatch(
      /^names\[0\] must be known during preview, because it decides the name/,
    );
  });

  test('give a warning when they decide which objects exist', async () => {
    const define = (app: App, { cache }: any) => {
      if (typeof cache !== 'boolean') throw new Error('cache must be a boolean');
      const chart = new Chart(app, 'Chart');
      return cache && add(chart, 'v1', 'ConfigMap', 'cache');
    };
    const { warnings } = await run(() => void new Cdk8sChart('c', { inputs: { cache: unknown() }, define }));
    expect(warnings).toEqual([expect.stringMatching(/^cache is not known yet, and decides which objects exist/)]);
  });
});

test.each<[string, any, RegExp]>([
  ['a misplaced argument', { define: shop, namespace: 'shop' }, /^namespace is not an argument/],
  ['no define', {}, /^define must be a function/],
  ['an async define', { define: async (app: App) => shop(app) }, /^define must not be async/],
  ['a chart in another app', { define: () => shop(new App()) }, /^define added no chart/],
  ['skipAwait as text', { define: shop, skipAwait: 'false' }, /^skipAwait must be a plain true or false/],
  [
    'a failed validation',
    { define: (app: App) => shop(app).node.addValidation({ validate: () => ['too small'] }) },
    /^Shop: too small$/,
  ],
  [
    'a circle of dependencies',
    {
      define: (app: App) => {
        const chart = new Chart(app, 'Chart');
        const [a, b] = ['a', 'b'].map((name) => add(chart, 'v1', 'ConfigMap', name));
        a.addDependency(b);
        b.addDependency(a);
      },
    },
    /^these objects depend on each other: Chart\/ConfigMap-a -> Chart\/ConfigMap-b -> Chart\/ConfigMap-a$/,
  ],
])('%s is refused', async (_, args, message) => {
  expect(await failure(() => new Cdk8sChart('c', args))).toMatch(message);
});
