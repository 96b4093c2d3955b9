import * as k8s from '@pulumi/kubernetes';
import * as pulumi from '@pulumi/pulumi';
import { failure, run, unknown, UNKNOWN } from './mocks';
import * as constructs from '../../src';
import * as components from '../../src/pulumi';
import { GitHubAuth, GitHubScope, RunnerCrds, RunnerScaleSet, ScaleSetController } from '../../src/pulumi';
import { DEFAULT_VERSION } from '../../src/upstream/scale-set';

jest.mock('../../src/crds', () => jest.requireActual('./small-crds').SMALL_CRDS);

const ATTRIBUTES = { version: DEFAULT_VERSION, namespace: 'arc-systems', serviceAccountName: 'arc' };
const POOL = 'AutoscalingRunnerSet linux/linux';
const FROM_TOKEN = [
  `${POOL} metadata.annotations.actions.github.com/values-hash`,
  expect.stringContaining(`${POOL} spec.template.metadata`),
  'Secret linux/linux-github data',
];

const arc = (args: components.ScaleSetControllerArgs = {}, name = 'arc') =>
  new ScaleSetController(name, { includeCrds: false, ...args });

function pool(args: object = {}, options?: pulumi.ComponentResourceOptions, name = 'linux') {
  const defaults = { namespace: 'ci', github: GitHubScope.organization('acme'), auth: GitHubAuth.token('ghp_plain') };
  return new RunnerScaleSet(
    name,
    { controller: ScaleSetController.fromAttributes(ATTRIBUTES), ...defaults, ...args },
    options,
  );
}

describe('a token', () => {
  const token = () => pulumi.secret('ghp_0123456789');

  test.each([
    ['a secret argument', () => GitHubAuth.token(token())],
    ['a secret factory value', () => pulumi.secret(GitHubAuth.token('ghp_0123456789'))],
    ['made inside apply', () => token().apply(GitHubAuth.token)],
    ["an argument of the constructs' own factory", () => constructs.GitHubAuth.token(token() as any)],
    [
      "made inside apply by the constructs' own factory",
      () => token().apply((text) => constructs.GitHubAuth.token(text)),
    ],
  ])('is secret, and so are its hashes, when %s', async (_, auth) => {
    const { secretFields, get } = await run(() => void pool({ auth: auth() }));
    expect(secretFields).toEqual(FROM_TOKEN);
    expect(get('Secret linux/linux-github').inputs.data).toEqual({ github_token: btoa('ghp_0123456789') });
  });

  test('stays out of the state even as plain text', async () => {
    const { resources } = await run(() => void pool());
    const visible = JSON.stringify(resources.map((resource) => resource.visible));
    expect(visible).not.toMatch(new RegExp(`ghp_plain|${btoa('ghp_plain')}`));
  });

  test('that is unknown leaves only its Secret and its hashes unknown', async () => {
    const { unknownFields } = await run(() => void pool({ auth: GitHubAuth.token(pulumi.secret(unknown())) }));
    expect(unknownFields).toEqual(FROM_TOKEN);
  });
});

test('namespaces may be unknown, with the same URNs', async () => {
  const program = (namespace: (name: string) => pulumi.Input<string>) => () =>
    void pool({ controller: arc({ namespace: namespace('arc') }), namespace: namespace('ci'), createNamespace: true });
  const [known, previewed] = [await run(program((name) => pulumi.output(name))), await run(program(() => unknown()))];
  expect(previewed.resources.map(({ urn }) => urn).sort()).toEqual(known.resources.map(({ urn }) => urn).sort());
  expect(previewed.get(POOL).inputs.metadata.namespace).toBe(UNKNOWN);
  expect(previewed.warnings).toEqual([]);
});

test("an unknown version leaves the pool's version label unknown", async () => {
  const { get, warnings } = await run(() => void pool({ controller: arc({ version: unknown() }) }));
  expect(get(POOL).inputs.metadata.labels['app.kubernetes.io/version']).toBe(UNKNOWN);
  expect(warnings).toEqual([]);
});

test('an unknown choice of mode gives a warning and an unknown spec', async () => {
  const { get, warnings } = await run(() => void pool({ containerMode: unknown() }));
  expect(get(POOL).inputs.spec.template).toBe(UNKNOWN);
  expect(warnings).toEqual([expect.stringMatching(/^containerMode is not known yet/)]);
});

test('each output is secret or unknown by itself', async () => {
  const settings = { version: '0.13.1', watchNamespace: 'ci', imageRegistry: 'mirror.example.com' };
  const { exports } = await run(() => {
    const controller = arc(settings);
    const { name, runsOn, namespace, serviceAccountName } = pool({ controller, runsOn: pulumi.secret('Linux_X64') });
    const unsure = pool({ namespace: unknown() }, {}, 'other');
    return {
      arc: controller.attributes,
      name,
      runsOn,
      namespace,
      serviceAccountName,
      unsure: [unsure.name, unsure.namespace],
    };
  });
  expect(exports.visible).toEqual({
    arc: { ...ATTRIBUTES, ...settings },
    name: 'linux',
    runsOn: '[secret]',
    namespace: 'ci',
    serviceAccountName: 'linux-runner',
    unsure: ['other', UNKNOWN],
  });
});

test("what uses a pool's output is created after the pool", async () => {
  const { before } = await run(() => void new k8s.core.v1.ConfigMap('user', { data: { runsOn: pool().runsOn } }));
  expect(before('ConfigMap user')).toContain(POOL);
});

test("a pool gets its controller's defaults, secret ones as secrets", async () => {
  const poolDefaults = { env: { KEY: pulumi.secret('hunter2') }, containerMode: components.ContainerMode.dind() };
  const { get } = await run(() => void pool({ controller: arc({ poolDefaults }) }));
  const { containers, initContainers } = get(POOL).visible.spec.template.spec;
  expect(containers[0].env).toContainEqual({ name: 'KEY', value: '[secret]' });
  expect(initContainers.map(({ name }: any) => name)).toContain('dind');
});

test("every Namespace is retained: a controller's, those that it makes for others, and a pool's", async () => {
  const { objects } = await run(() => {
    const controller = arc({ poolNamespaces: ['ci'], teams: [{ namespace: 'shop', groups: ['shop'] }] });
    pool({ controller, namespace: 'own', createNamespace: true });
  });
  const retained = objects.filter(({ request }) => request.getRetainondelete());
  expect(retained.map(({ id }) => id).sort()).toEqual(
    ['arc', 'arc/ci', 'arc/shop', 'linux'].map((name) => `Namespace ${name}`),
  );
});

test.each([
  [{}, undefined, true],
  [{ enableServerSideApply: false }, undefined, false],
  [{ renderYamlToDirectory: 'out' }, ['actions.github.com/cleanup-protection'], false],
])(
  'with the provider settings %j, a Secret has the finalizers %j; patched: %s',
  async (settings, finalizers, isPatched) => {
    const { get, objects } = await run(() => void pool({}, { provider: new k8s.Provider('cluster', settings) }));
    expect(get('Secret linux/linux-github').inputs.metadata.finalizers).toEqual(finalizers);
    expect(objects.some(({ id }) => id === 'SecretPatch linux/linux-github')).toBe(isPatched);
  },
);

describe('two components', () => {
  test('are warned when both create an object', async () => {
    const { warnings } = await run(() => {
      new RunnerCrds('crds', { group: 'scale-set' });
      arc({ includeCrds: true, poolNamespaces: ['ci'] });
      pool({ createNamespace: true });
    });
    expect(
      warnings.filter((text) => /creates CustomResourceDefinition.*set includeCrds to false/.test(text)),
    ).toHaveLength(4);
    expect(
      warnings.filter((text) => /creates Namespace.core ci too.*set createNamespace to false/.test(text)),
    ).toHaveLength(1);
    expect(warnings).toHaveLength(5);
  });

  test('may not name the same scale set', async () => {
    const message = await failure(() => {
      const controller = arc();
      ['one', 'two'].forEach((name) => pool({ controller, runsOn: 'linux' }, {}, name));
    });
    expect(message).toMatch(
      /^RunnerScaleSet\/two: runsOn \("linux"\) names the same scale set .* RunnerScaleSet\/one;/,
    );
  });

  test('may create the same objects in different clusters', async () => {
    const { warnings, objects } = await run(() => {
      const controller = ScaleSetController.fromAttributes(ATTRIBUTES);
      for (const site of ['east', 'west']) {
        pool({ controller, name: 'linux', runnerGroup: site }, { provider: new k8s.Provider(site) }, site);
      }
    });
    expect(objects.map(({ id }) => id)).toEqual(
      expect.arrayContaining(['AutoscalingRunnerSet east/linux', 'AutoscalingRunnerSet west/linux']),
    );
    expect(warnings).toEqual([]);
  });
});

test.each<[object, RegExp]>([
  [{ controller: undefined }, /^RunnerScaleSet\/linux: controller is missing/],
  [{ controller: ATTRIBUTES }, /^RunnerScaleSet\/linux: controller is an object; use .*fromAttributes/],
  [{ maxRunner: pulumi.output(5) }, /^RunnerScaleSet\/linux: maxRunner is unknown; did you mean maxRunners\?$/],
  [{ image: unknown(), minRunners: 5, maxRunners: 3 }, /^RunnerScaleSet\/linux: minRunners \(5\)/],
  [{ auth: unknown() }, /^auth must be known during preview, because nothing can stand in for it/],
  [{ namespace: pulumi.secret('ci') }, /^namespace cannot be secret/],
  [{ annotations: { note: pulumi.secret('hush') } }, /^annotations.note cannot be secret, .* annotations of a Secret/],
])('%p is refused', async (args, message) => {
  expect(await failure(() => pool(args))).toMatch(message);
});
