import * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { withoutProviderAnnotations } from './annotations';
import { deploy, FAMILIES, Mark, plain, RUNNER_IMAGE, synthesise } from './families';
import { failure, Registered, run, unknown, UNKNOWN } from './mocks';
import * as constructs from '../../src';
import * as choices from '../../src/constructs/common/choices';
import * as components from '../../src/pulumi';

jest.mock('../../src/crds', () => jest.requireActual('./small-crds').SMALL_CRDS);

const WITHOUT_CRDS = { includeCrds: false };
const isPatch = ({ type }: Registered) => type.endsWith('Patch');
const idOf = ({ kind, metadata }: any) => `${kind} ${metadata.name}`;
const byId = (objects: any[]) => Object.fromEntries(objects.map((object) => [idOf(object), object]));

/** The objects as the cluster would hold them: each resource with the finalizers of its patch. */
function applied(objects: Registered[]) {
  const patches = new Map(objects.filter(isPatch).map(({ inputs }) => [idOf(inputs), inputs.metadata.finalizers]));
  return objects
    .filter((object) => !isPatch(object))
    .map(({ inputs }) => ({ ...inputs, metadata: { finalizers: patches.get(idOf(inputs)), ...inputs.metadata } }))
    .map(withoutProviderAnnotations);
}

/** Every scalar of some objects by its path. */
function fieldsOf(value: any, path = ''): Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return value === undefined ? {} : { [path]: value };
  return Object.assign({}, ...Object.entries(value).map(([key, child]) => fieldsOf(child, `${path}/${key}`)));
}

test('every construct and factory for runners has its counterpart', () => {
  const cdk8sOnly = ['k8s', 'FastApp', 'ClusterChart', 'SlimCrds', 'RunnerPoolBase', 'ValidationError'];
  const classes = Object.keys(constructs).filter((name) => !cdk8sOnly.includes(name) && !(name in choices));
  expect(Object.keys(components).sort()).toEqual([...classes, 'Cdk8sChart'].sort());
});

describe.each(FAMILIES)('$controller with a $pool', (family) => {
  const expected = byId(synthesise(family, WITHOUT_CRDS));
  const preview = (mark?: Mark, more = {}) =>
    run(() => void deploy(family, { mark, controllerArgs: WITHOUT_CRDS, ...more }));
  const pool = `${family.kind} linux/linux`;

  test('gives the objects of cdk8s, under URNs that must never change, and retains only CRDs and Namespaces', async () => {
    const { resources, objects, before, warnings } = await run(() => void deploy(family));
    expect(byId(applied(objects))).toEqual(byId(synthesise(family)));
    expect(resources.map(({ urn }) => urn).sort()).toMatchSnapshot();
    expect(warnings).toEqual([]);

    const crds = objects.filter(({ inputs }) => inputs.kind === 'CustomResourceDefinition').map(({ id }) => id);
    const retained = objects.filter(({ request }) => request.getRetainondelete()).map(({ id }) => id);
    expect(retained.sort()).toEqual([...crds, 'Namespace arc'].sort());
    expect(before('Deployment arc/arc')).toEqual(expect.arrayContaining([crds[0], ...crds]));
  });

  test('creates the pool after, and deletes it before, its controller and all that it uses', async () => {
    const { objects, before } = await preview();
    const others = objects.map(({ id }) => id).filter((id) => id !== pool && !/^HorizontalRunnerAutoscaler/.test(id));
    expect(before(pool).sort()).toEqual(others.sort());
  });

  test('passes provider, parent, dependsOn and protect to every object', async () => {
    const { objects, before } = await run(() => {
      const provider = new k8s.Provider('cluster');
      const parent = new pulumi.ComponentResource('acme:index:Platform', 'platform');
      const [first, second] = ['first', 'second'].map((name) => new k8s.core.v1.ConfigMap(name));
      const options = { provider, parent, protect: true, dependsOn: first };
      deploy(family, { controllerArgs: WITHOUT_CRDS, options, poolOptions: { ...options, dependsOn: [second] } });
    });
    const ours = objects.filter(({ name }) => name !== 'first' && name !== 'second');
    expect(applied(ours)).toHaveLength(Object.keys(expected).length);
    for (const { id, name, urn, request } of ours) {
      expect(request.getProvider()).toContain('pulumi:providers:kubernetes::cluster');
      expect(request.getProtect()).toBe(true);
      expect(urn).toMatch(/^acme:index:Platform\$cdk8s-actions-runners:/);
      expect(before(id)).toContain(name.startsWith('arc') ? 'ConfigMap first' : 'ConfigMap second');
    }
  });

  test('keeps secret inputs secret, and still gives the same objects', async () => {
    const secrets: string[] = [];
    const { objects, resources } = await preview((value) => (secrets.push(String(value)), pulumi.secret(value)));
    expect(byId(applied(objects))).toEqual(expected);
    const shown = Object.values(fieldsOf(resources.map(({ visible }) => visible))).map(String);
    const holdsOne = (text: string) => secrets.some((secret) => text.includes(secret));
    expect(shown.filter((text) => holdsOne(text) || holdsOne(Buffer.from(text, 'base64').toString()))).toEqual([]);
  });

  test('shows only true values, hashes included, while inputs are unknown', async () => {
    const { objects, warnings } = await preview(() => unknown());
    const [shown, real] = [fieldsOf(byId(applied(objects))), fieldsOf(expected)];
    const wrong = Object.keys(shown).filter((path) => shown[path] !== UNKNOWN && shown[path] !== real[path]);
    expect(wrong.map((path) => `${path}: ${shown[path]}`)).toEqual([]);
    expect(Object.keys(byId(applied(objects))).sort()).toEqual(Object.keys(expected).sort());
    expect(warnings).toEqual([]);
  });

  test("leaves unknown only the fields that come from a pool's unknown image", async () => {
    const { unknownFields } = await preview((value) => (value === RUNNER_IMAGE ? unknown() : value));
    expect(unknownFields.map((field) => field.split(' ')[2])).toEqual(family.imageFields);
  });

  test.each(['controllerProps', 'poolProps'] as const)('needs the name in %s to be known', async (which) => {
    const named = {
      ...family,
      [which]: (library: any, mark: Mark) => ({ ...family[which](library, mark), name: unknown() }),
    };
    expect(await failure(() => deploy(named, { controllerArgs: WITHOUT_CRDS }))).toMatch(
      /^name must be known during preview, because it decides the name/,
    );
  });

  test('gives the runs-on value, and attributes with which another stack gets the same pool', async () => {
    const first = await run(() => {
      const {
        controller,
        pool: { runsOn },
      } = deploy(family, { controllerArgs: WITHOUT_CRDS });
      return { attributes: controller.attributes, runsOn };
    });
    expect(first.exports.inputs.runsOn).toEqual(family.runsOn);

    const library: any = components;
    const second = await run(() => {
      const controller = library[family.controller].fromAttributes(pulumi.output(first.exports.inputs.attributes));
      new library[family.pool]('linux', { controller, ...family.poolProps(library, plain) });
    });
    expect(second.get(pool).inputs.spec).toEqual(first.get(pool).inputs.spec);
    expect(second.objects.filter(({ name }) => !name.startsWith('linux/'))).toEqual([]);
  });

  test('hides a secret that an error quotes', async () => {
    const poolProps = (library: any, mark: Mark) => ({
      ...family.poolProps(library, mark),
      image: pulumi.secret('Open Sesame'),
    });
    const message = await failure(() => deploy({ ...family, poolProps }, { controllerArgs: WITHOUT_CRDS }));
    expect(message).toMatch(`${family.pool}/linux: image ("[secret]") is not a valid image`);
  });
});
