import { App, Chart, Yaml } from 'cdk8s';
import fc from 'fast-check';
import { BASICS, find, podFrom, synthPool, withRunner } from './fixtures';
import { BAD_PODS, GOOD_PODS } from './pods';
import { CaCertificate, ContainerMode, RunnerScaleSet, ScaleSetController } from '../../../src';
import { checkWritable } from '../../../src/constructs/common/writable';
import { problemsOf } from '../../../src/rules/problem';
import { useControlPlane } from '../../support/control-plane';
import { describeWith } from '../../support/needs';
import { shared } from '../../support/paths';

describeWith(['cluster'], 'a real API server', () => {
  const cluster = useControlPlane();

  async function install(id, props, poolProps) {
    const app = new App();
    const [platform, pools] = ['Platform', 'Pools'].map((name) => new Chart(app, name));
    const controller = new ScaleSetController(platform, id, { poolNamespaces: [poolProps.namespace], ...props });
    new RunnerScaleSet(pools, id, { ...BASICS, controller, ...poolProps });
    cluster.apply(platform.toJson());
    await cluster.waitForCrds();
    cluster.apply(pools.toJson());
  }

  beforeAll(async () => {
    await install('Arc', { replicas: 2 }, { namespace: 'ci', caCertificate: CaCertificate.fromConfigMap('ca') });
    cluster.kubectl(['create', 'serviceaccount', 'default', '-n', 'ci']);
  });

  describe('and synthesis agree on pods', () => {
    const base = { image: 'runner' };
    const create = (cases) => {
      const pods = cases.map(([, runner, spec], index) =>
        podFrom(withRunner({ ...base, ...runner }, spec).template, `pod-${index}`, 'ci'),
      );
      return cluster.tryKubectl(['create', '--dry-run=server', '--validate=strict', '-f', '-'], pods);
    };

    test('the server refuses each pod that synthesis refuses', () => {
      const { stdout, stderr } = create(BAD_PODS);
      expect(stdout).toBe('');
      expect(BAD_PODS.filter((_, index) => !stderr.includes(`"pod-${index}"`))).toEqual([]);
    });

    test('the server takes each odd pod that synthesis takes', () => {
      const { stdout } = create(GOOD_PODS);
      expect(GOOD_PODS.filter((_, index) => !stdout.includes(`pod/pod-${index} `))).toEqual([]);
    });
  });

  describe('receives text unchanged', () => {
    test('when it looks like another type', () => {
      const texts = ['on', 'No', 'y', '~', 'null', '', '1e3', '0755', '0x1F', '1_000', '12:30', '2026-01-02', '.inf'];
      texts.push('a: b', '- a', '#', '*a', '!!x', ' a ', 'a\r\nb\n', '日本語 🚀', 'a\u0000b', '\ufeffa', '=', '$(A)');
      const env = Object.fromEntries(texts.map((text, index) => [`V${String(index).padStart(2, '0')}`, text]));
      const { objects } = synthPool({ env, runsOn: 'on', runnerLabels: ['1e3', 'größe'] });
      cluster.apply(Yaml.stringify(...objects));

      const { spec } = cluster.get('autoscalingrunnerset', 'linux', '-n', 'ci');
      const given = spec.template.spec.containers[0].env.filter(({ name }) => name in env);
      expect(given.map(({ value }) => value)).toEqual(texts);
      expect([spec.runnerScaleSetName, spec.runnerScaleSetLabels]).toEqual(['on', ['1e3', 'größe']]);
    });

    test('or synthesis refuses it, whatever it is', () => {
      const pieces = [
        ...'01789_-+.:eExXoOb \t\n\n\r#"\'\\|>?&%yN~<=',
        '\x1b',
        '\x85',
        '\xa0',
        '\u2028',
        '\ufeff',
        '---',
        '...',
      ];
      const text = fc.oneof(
        fc.string({ unit: fc.constantFrom(...pieces), maxLength: 6 }),
        fc.string({ unit: fc.constantFrom(...'0017_-+.eEoOxXbB:'), maxLength: 5 }),
        fc.string({ unit: fc.constantFrom('\n', '\n', ' ', '\t', 'a', '\r', 'a long run of words ok'), maxLength: 8 }),
        fc.string({ unit: 'binary', maxLength: 4 }),
      );
      const samples = [...new Set(fc.sample(text, { seed: 7, numRuns: Number(process.env.RUNS ?? 4000) }))];
      const items = samples.flatMap((sample) => [{ value: sample }, { [sample]: 'key' }]);
      const accepted = items.filter((item) => !problemsOf((report) => checkWritable(item, report)).length);
      expect(accepted.length).toBeGreaterThan(items.length * 0.6);

      const carrier = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'text' }, texts: accepted };
      const read = cluster.kubectl(
        ['create', '--dry-run=client', '--validate=false', '-ojson', '-f-'],
        Yaml.stringify(carrier),
      );
      const { texts } = JSON.parse(read);
      expect(accepted.filter((item, index) => JSON.stringify(item) !== JSON.stringify(texts[index]))).toEqual([]);
    });
  });

  describeWith(['shared'], 'lets the accounts', () => {
    const rendered = (chart, name) => Yaml.load(shared('upstream', 'rendered', chart, name, 'manifests.yaml'));
    const CONTROLLER = 'gha-runner-scale-set-controller';

    /** Of the rights in upstream's roles, those that `user` lacks. `place` maps a role to our namespace for it. */
    function denied(user, roles, place) {
      const wanted = roles.flatMap((role) =>
        role.rules.flatMap(({ apiGroups: [group], resources, verbs }) =>
          resources.flatMap((path) => {
            const [resource, subresource] = path.split('/');
            return verbs.map((verb) => ({ group, resource, subresource, verb, namespace: place(role) }));
          }),
        ),
      );
      const reviews = wanted.map((resourceAttributes) => ({
        apiVersion: 'authorization.k8s.io/v1',
        kind: 'SubjectAccessReview',
        spec: { user: `system:serviceaccount:${user}`, resourceAttributes },
      }));
      const answers = cluster.kubectl(['create', '--validate=false', '-f-', '-ojsonpath={.status.allowed} '], reviews);
      expect(answers.trim().split(' ')).toHaveLength(wanted.length);
      return wanted.filter((_, index) => answers.split(' ')[index] !== 'true');
    }
    const rolesOf = (objects) => objects.filter((object) => object?.rules);
    const secretsIn = (user, namespace) =>
      denied(
        user,
        [{ rules: [{ apiGroups: [''], resources: ['secrets'], verbs: ['get', 'list', 'watch'] }] }],
        () => namespace,
      );

    const DELETE_POOLS = [expect.objectContaining({ verb: 'delete', resource: 'autoscalingrunnersets' })];

    test("do all that upstream's cluster-wide controller may but delete pools, and read no unrelated Secret", () => {
      const roles = ['default', 'pod-settings'].flatMap((name) => rolesOf(rendered(CONTROLLER, name)));
      expect(roles.map(({ metadata }) => metadata.name)).toContainEqual(expect.stringMatching(/leader-election$/));
      expect(denied('arc-systems:arc', roles, ({ kind }) => (kind === 'Role' ? 'arc-systems' : undefined))).toEqual([
        ...DELETE_POOLS,
        ...DELETE_POOLS,
      ]);
      const manager = rolesOf(rendered('gha-runner-scale-set', 'proxy-and-tls'));
      expect(denied('arc-systems:arc', manager, () => 'ci')).toEqual([]);

      for (const namespace of ['default', undefined]) expect(secretsIn('arc-systems:arc', namespace)).toHaveLength(3);
    });

    test("do all that upstream's single-namespace controller and Kubernetes-mode runner may but delete pools, and no more", async () => {
      const pool = { namespace: 'team', containerMode: ContainerMode.kubernetes() };
      await install('Solo', { namespace: 'solo', watchNamespace: 'team', leaderElection: true }, pool);
      const roles = rolesOf(rendered(CONTROLLER, 'single-namespace'));
      expect(denied('solo:solo', roles, ({ metadata }) => (/-watch$/.test(metadata.name) ? 'team' : 'solo'))).toEqual(
        DELETE_POOLS,
      );
      expect(denied('solo:solo', roles, () => 'ci').length).toBe(denied('solo:nobody', roles, () => 'ci').length);

      const { rules } = find(synthPool(pool).objects, 'Role', 'linux-runner');
      const hook = rolesOf(rendered('gha-runner-scale-set', 'kubernetes')).find(({ metadata }) =>
        /kube-mode$/.test(metadata.name),
      );
      // The chart's case adds rules of its own after the five that the hook needs.
      const needed = [{ rules: hook.rules.slice(0, 5) }];
      expect(denied('team:solo-runner', needed, () => 'team')).toEqual([]);
      expect(denied('ci:arc-runner', [{ rules }], () => 'ci')).toHaveLength(
        denied('ci:arc-runner', needed, () => 'ci').length,
      );
      expect(secretsIn('ci:arc-runner', 'ci')).toHaveLength(3);
    });
  });
});
