import { appendFileSync, cpSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, Chart, YamlOutputType } from 'cdk8s';
import { Construct, Node } from 'constructs';
import fc from 'fast-check';
import { ClusterChart, FastApp, RunnerScaleSet, ScaleSetController } from '../../../src';
import { readDocuments } from '../../../src/manifests';
import { useTree } from '../../support/tree';
import { BASICS } from '../scale-set/fixtures';

const tree = useTree();
const TYPES = Object.keys(YamlOutputType).filter((key) => isNaN(Number(key)));
const entriesIn = (folder) => readdirSync(folder, { recursive: true }).map(String).sort();
const filesIn = (folder) => entriesIn(folder).filter((name) => statSync(join(folder, name)).isFile());
const namesIn = (path) => [...readDocuments([path])].map(({ value }: any) => value.metadata.name);
const addMap = (scope, name) => new ApiObject(scope, name, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });

/** A chart with one object for each name. `prod/a` is in a cluster. */
function synth(outdir, names: string[], props = {}) {
  const app = new FastApp({ outdir, ...props });
  for (const name of names) {
    const [id, cluster] = name.split('/').reverse();
    const scope = cluster ? (app.node.tryFindChild(cluster) ?? new ClusterChart(app, cluster)) : app;
    addMap(new Chart(scope, id), id);
  }
  app.synth();
  return outdir;
}

afterEach(() => jest.restoreAllMocks());

describe("an earlier run's files", () => {
  test.each(TYPES)('go with their charts in %s', (type) => {
    const props = { yamlOutputType: YamlOutputType[type] };
    const folder = synth(synth(tree({}), ['a', 'b'], props), ['b'], props);
    expect(namesIn(folder)).toEqual(['b']);
    expect(entriesIn(folder)).toEqual(entriesIn(synth(tree({}), ['b'], props)));
  });

  test('go when charts get other numbers, a cluster goes, or the extension changes', () => {
    const folder = synth(tree({}), ['prod/a', 'prod/b', 'staging/a']);
    expect(entriesIn(synth(folder, ['prod/b']))).toEqual(['prod', 'prod/0000-b.k8s.yaml']);
    expect(entriesIn(synth(folder, ['prod/b'], { outputFileExtension: '.yml' }))).toEqual(['prod', 'prod/0000-b.yml']);
  });

  test('go after Git has given them CRLF', () => {
    const file = join(synth(tree({}), ['a']), 'a.k8s.yaml');
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll('\n', '\r\n'));
    expect(entriesIn(synth(join(file, '..'), []))).toEqual([]);
  });

  test("stay if the run fails, and the user's always do", () => {
    const folder = tree({ 'own.k8s.yaml': 'a: 1', 'prod/0001-own.k8s.yaml': '', 'prod/kustomization.yaml': '' });
    synth(folder, ['a', 'edited', 'linked', 'prod/a']);
    synth(join(folder, 'other-app'), ['a']);
    cpSync(join(folder, '0000-a.k8s.yaml'), join(folder, 'copy.k8s.yaml'));
    cpSync(join(folder, 'prod'), join(folder, 'backup'), { recursive: true });
    symlinkSync('0002-linked.k8s.yaml', join(folder, 'link.k8s.yaml'));
    appendFileSync(join(folder, '0001-edited.k8s.yaml'), '# mine\n');
    const before = entriesIn(folder);

    const failing = new FastApp({ outdir: folder });
    addMap(new Chart(failing, 'b'), 'b').toJson = () => JSON.parse('{');
    expect(() => failing.synth()).toThrow(SyntaxError);
    expect(entriesIn(folder)).toEqual(before);

    const warn = jest.spyOn(console, 'warn').mockImplementation();
    const after = entriesIn(synth(folder, []));
    const gone = before.filter((name) => !after.includes(name));
    expect(gone).toEqual(['0000-a.k8s.yaml', '0002-linked.k8s.yaml', 'prod/0000-a.k8s.yaml']);
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/edited.k8s.yaml is from an earlier run/)]]);
  });
});

test('FastApp orders charts and objects as App does, whatever depends on what', () => {
  const node = fc.record({ type: fc.constantFrom('chart', 'group', 'object', 'object'), parent: fc.nat() });
  const edges = fc.array(fc.tuple(fc.nat(), fc.nat()), { maxLength: 3 });
  let compared = 0;
  const check = (nodes, pairs, type) => {
    const [expected, actual] = [App, FastApp].map((Kind) => {
      const app = new Kind({ outdir: tree({}), yamlOutputType: YamlOutputType[type as string] });
      const scopes: Construct[] = ['one', 'two'].map((id) => new Chart(app, id));
      for (const [index, one] of nodes.entries()) {
        const [scope, id] = [scopes[one.parent % scopes.length], `n${index}`];
        const Scope = one.type === 'chart' ? Chart : Construct;
        if (one.type === 'object') addMap(scope, id);
        else scopes.push(new Scope(scope, id));
      }
      const all = app.node.findAll().slice(1);
      for (const [from, to] of pairs) all[from % all.length].node.addDependency(all[to % all.length]);
      try {
        app.synth();
      } catch {
        return 'a cycle';
      }
      return filesIn(app.outdir).map((name) => [name, namesIn(join(app.outdir, name))]);
    });
    fc.pre(expected !== 'a cycle');
    compared++;
    expect(actual).toEqual(expected);
  };
  const nodes = fc.array(node, { minLength: 4, maxLength: 12 });
  fc.assert(fc.property(nodes, edges, fc.constantFrom(...TYPES), check), { seed: 1, numRuns: 200 });
  expect(compared).toBe(200);
});

test('FastApp refuses charts that depend on each other, and uses the toJson of a chart that has its own', () => {
  const app = new FastApp({ outdir: tree({}) });
  const [a, b] = ['a', 'b'].map((id) => addMap(new Chart(app, id), id));
  a.chart.toJson = () => [{ ...a.toJson(), metadata: { name: 'own' } }];
  app.synth();
  expect(namesIn(app.outdir)).toEqual(['own', 'b']);
  a.addDependency(b);
  b.addDependency(a);
  expect(() => app.synth()).toThrow('Dependency cycle detected');
});

test.each([false, true])('with a chart for each team, the work grows as the teams do (in a cluster: %p)', (nested) => {
  const visits = (teams: number) => {
    const app = new FastApp({ outdir: tree({}) });
    const scope = nested ? new ClusterChart(app, 'prod') : app;
    const controller = new ScaleSetController(new Chart(scope, 'platform'), 'Arc', { includeCrds: false });
    for (let team = 0; team < teams; team++) {
      new RunnerScaleSet(new Chart(scope, `t${team}`), `p${team}`, { ...BASICS, controller, namespace: `t${team}` });
    }
    const spies = [jest.spyOn(Node.prototype, 'children', 'get'), jest.spyOn(Chart, 'of')];
    app.synth();
    const counts = spies.map(({ mock }) => mock.calls.length);
    jest.restoreAllMocks();
    return counts[0] + counts[1];
  };
  expect(visits(40) / visits(10)).toBeLessThan(4.1);
});
