import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { App, Chart } from 'cdk8s';
import { loadAll } from 'js-yaml';
import { BASICS, podFrom } from './scale-set/fixtures';
import { ContainerMode, RunnerScaleSet, ScaleSetController } from '../../src';
import { runnerPodLabels } from '../../src/upstream/scale-set';
import { eventually, useControlPlane } from '../support/control-plane';
import { synthExample } from '../support/examples';
import { describeWith } from '../support/needs';
import { connects, PLUGINS } from '../support/network-policy';
import { ROOT, shared, useScratch } from '../support/paths';

const scratch = useScratch();
const example = (file) => readFileSync(join(ROOT, 'examples', 'production', file), 'utf8');
const filesIn = (folder) => readdirSync(folder).map((file) => join(folder, file));
const objectsIn = (folder): any[] => filesIn(folder).flatMap((file) => loadAll(readFileSync(file, 'utf8')));

/** The pods that the controller and the hook make for one job of each pool. */
function podsOf(objects) {
  const runners = objects
    .filter(({ kind }) => kind === 'AutoscalingRunnerSet')
    .map(({ metadata: { name, namespace }, spec: { template } }) => {
      const labels = { ...template.metadata?.labels, ...runnerPodLabels(name) };
      return podFrom({ ...template, metadata: { ...template.metadata, labels } }, name, namespace);
    });
  const jobs = objects
    .filter(({ data }) => data?.['job-pod.json'])
    .map(({ metadata, data }) => {
      const template = JSON.parse(data['job-pod.json'].replace('"name": "$job"', '"name": "job", "image": "node"'));
      return podFrom(template, metadata.name, metadata.namespace);
    });
  return [...runners, ...jobs];
}

let [prod, staging] = ['', ''];
beforeAll(() => void ([prod, staging] = synthExample('production', scratch())));

test('the example writes a folder for each cluster, the platform first and with no credential', () => {
  expect([prod, staging].map((folder) => [basename(folder), ...readdirSync(folder)])).toEqual(
    ['prod', 'staging'].map((name) => [name, '0000-platform.k8s.yaml', '0001-shop.k8s.yaml', '0002-ml.k8s.yaml']),
  );
  expect(objectsIn(prod).filter(({ kind }) => kind === 'Secret')).toEqual([]);
});

test('each of its pods reaches the internet and the artifacts, and not the metadata server', () => {
  const objects = objectsIn(prod);
  const targets = [{ ip: '140.82.121.4' }, { namespace: 'artifacts' }, { ip: '169.254.169.254' }];
  const reached = podsOf(objects).map(({ metadata }) => targets.map((to) => connects(objects, metadata, to, 8080)));
  expect(reached).toEqual(Array(6).fill([true, true, false]));
});

test.each(Object.entries(PLUGINS))(
  'on %s, its runners reach DNS, and the one that makes pods the API server',
  (_, plugin) => {
    const objects = objectsIn(prod);
    const dns = { ip: '10.20.1.9', service: { ip: '172.20.0.10', port: 53 } };
    const apiServer = { ip: '10.20.0.4', service: { ip: '172.20.0.1', port: 443 } };
    const reached = podsOf(objects)
      .slice(0, 5)
      .map(({ metadata }) => [
        connects(objects, metadata, dns, 53, 'UDP', plugin),
        connects(objects, metadata, apiServer, 443, 'TCP', plugin),
      ]);
    expect(reached).toEqual([...Array(4).fill([true, false]), [true, true]]);
  },
);

test("a large job's steps get as much as its Docker daemon", () => {
  const { spec } = podsOf(objectsIn(prod)).find(({ metadata }) => metadata.name === 'linux-amd64-large');
  const limitOf = (name) =>
    [...spec.initContainers, ...spec.containers].find((one) => one.name === name).resources.limits;
  expect(['runner', 'dind'].map(limitOf)).toEqual(Array(2).fill({ memory: '16Gi' }));
});

test("Renovate's pattern finds its images, with or without a digest", () => {
  const pattern = new RegExp(JSON.parse(example('renovate.json')).customManagers[0].matchStrings[0], 'g');
  const found = (text) => [...text.matchAll(pattern)].map(({ groups }) => [groups.depName, groups.currentDigest]);
  const names = ['docker'];
  expect(found(example('main.ts'))).toEqual(names.map((name) => [name, undefined]));
  const pinned = example('main.ts').replaceAll("'; // renovate", '@sha256:ab$&');
  expect(found(pinned)).toEqual(names.map((name) => [name, 'sha256:ab']));
  expect(found("'mirror.example.com:5000/docker:28@sha256:ab'; // renovate")).toEqual([
    ['mirror.example.com:5000/docker', 'sha256:ab'],
  ]);
  expect(found("'mirror.example.com:5000/docker'; // renovate")).toEqual([]);
});

describeWith(['cluster', 'shared'], "the example on a real control plane, with upstream's CRDs", () => {
  const cluster = useControlPlane({ controllerManager: true });
  const create = (pods, ...flags) => cluster.tryKubectl(['create', '--validate=strict', '-f', '-', ...flags], pods);
  const withoutCrds = (folder) => objectsIn(folder).filter(({ kind }) => kind !== 'CustomResourceDefinition');
  const quotasAreCounted = (...namespaces) =>
    eventually('the quotas', () =>
      namespaces.every((namespace) => {
        const { spec, status } = cluster.get('resourcequota', 'arc-team', '-n', namespace);
        expect(status.hard).toEqual(spec.hard);
        return cluster.get('serviceaccount', 'default', '-n', namespace);
      }),
    );

  beforeAll(async () => {
    const folders = ['scale-set', 'prometheus', 'prometheus-rules', 'external-secrets', 'cert-manager'];
    cluster.kubectl(['create', ...folders.flatMap((name) => ['-f', shared('upstream', 'crds', name)])]);
    await cluster.waitForCrds();
  });

  test.each(['prod', 'staging'])('%s applies strictly, and its pods are admitted under its limits', async (name) => {
    const objects = withoutCrds(name === 'prod' ? prod : staging);
    expect(cluster.tryKubectl(['apply', '--validate=strict', '-f', '-'], objects)).toMatchObject({
      status: 0,
      stderr: '',
    });
    // kubectl sends a budget's selector again each time, and so calls it configured.
    expect(cluster.apply(objects).match(/^(?!poddisruptionbudget).* (configured|created)$/gm)).toBeNull();
    await quotasAreCounted('shop-ci', 'ml-ci');
    const { stdout, stderr } = create(podsOf(objects), '--dry-run=server');
    expect([stderr, stdout.trim().split('\n').length]).toEqual(['', 6]);
  });

  test('the limits are in force', () => {
    const pods = podsOf(objectsIn(staging));
    const [docker, job] = [pods[0], pods.at(-1)];
    const moved = podFrom({ spec: { ...docker.spec, serviceAccountName: 'default' } }, 'docker', 'ml-ci');
    expect(create([moved]).stderr).toContain('violates PodSecurity "restricted');
    expect(create([job, podFrom(job, 'second', 'ml-ci')]).stderr).toMatch(
      /^Error.*"second".*exceeded quota.*nvidia.com\/gpu/,
    );
  });

  test("the budgets block the eviction of a runner and of a job's pod", async () => {
    const pods = podsOf(objectsIn(staging));
    const bystander = podFrom({ spec: { containers: [{ name: 'a', image: 'a' }] } }, 'bystander', 'shop-ci');
    expect(create([pods[0], bystander]).stderr).toBe('');
    const status = JSON.stringify({ status: { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] } });
    const evict = ({ metadata: { name, namespace } }) => {
      const eviction = JSON.stringify({ apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name, namespace } });
      return cluster.tryKubectl(
        ['create', `--raw=/api/v1/namespaces/${namespace}/pods/${name}/eviction`, '-f', '-'],
        eviction,
      ).stderr;
    };
    const running = [pods[0], pods.at(-1), bystander];
    for (const { metadata } of running) {
      cluster.kubectl(['patch', 'pod', metadata.name, '-n', metadata.namespace, '--subresource=status', '-p', status]);
    }
    // Until a budget has counted its pods, it refuses every eviction.
    await eventually(
      'the budgets',
      () => cluster.get('pdb', '-A').items.filter((one) => one.status.currentHealthy).length === 2,
    );
    const refused = expect.stringContaining("would violate the pod's disruption budget");
    expect(running.map(evict)).toEqual([refused, refused, '']);
  });

  test("the GPU pool's jobs have their rule, and none of the runner's rights", () => {
    const account = `--as=system:serviceaccount:ml-ci:${podsOf(objectsIn(staging)).at(-1).spec.serviceAccountName}`;
    const may = (resource) => cluster.tryKubectl(['auth', 'can-i', 'get', resource, '-n', 'ml-ci', account]).stdout;
    expect(['configmaps', 'secrets'].map(may)).toEqual(['yes\n', 'no\n']);
  });

  test('each team can apply its own file', () => {
    const [, shop, ml] = filesIn(prod);
    const applyAs = (group, file) =>
      cluster.tryKubectl(['apply', '-f', file, '--as=member', `--as-group=${group}`]).stderr;
    expect([applyAs('shop-developers', shop), applyAs('ml-engineers', ml)]).toEqual(['', '']);
    expect(applyAs('shop-developers', ml)).toContain('forbidden');
  });

  test('the server has room for as many runners as synthesis says', async () => {
    const warn = jest.spyOn(console, 'warn').mockImplementation();
    const chart = new Chart(new App(), 'Sized');
    const defaultResources = { requests: { cpu: '250m' }, limits: { cpu: '700m' } };
    const teams = [{ namespace: 'sized', quota: { 'requests.cpu': '7', 'limits.cpu': '20' }, defaultResources }];
    new RunnerScaleSet(chart, 'Linux', {
      controller: new ScaleSetController(chart, 'Arc', { includeCrds: false, teams }),
      ...BASICS,
      namespace: 'sized',
      containerMode: ContainerMode.dind({ resources: { limits: { cpu: '1500m' } } }),
    });
    const room = Number(/room for (\d+)/.exec(warn.mock.calls.join())![1]);
    warn.mockRestore();

    const objects = chart.toJson().filter(({ metadata }) => (metadata.namespace ?? metadata.name) === 'sized');
    cluster.apply(objects);
    await quotasAreCounted('sized');
    const [runner] = podsOf(objects);
    const { stdout } = create([...Array(room + 2).keys()].map((index) => podFrom(runner, `runner-${index}`, 'sized')));
    expect([room, stdout.match(/ created$/gm)!.length]).toEqual([4, 4]);
  });
});
