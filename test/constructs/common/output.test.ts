import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, Chart, Lazy, Yaml } from 'cdk8s';
import { ContainerMode, FastApp, RunnerScaleSet, ScaleSetController } from '../../../src';
import { useScratch } from '../../support/paths';
import { BASICS, fleet } from '../scale-set/fixtures';

const scratch = useScratch();

const LAYOUTS = {
  'one chart': (app) => Array(2).fill(new Chart(app, 'All')),
  'pools declared before the platform': (app) => [new Chart(app, 'Pools'), new Chart(app, 'Platform')].reverse(),
  'a nested chart': (app) => [new Chart(app, 'Outer')].flatMap((outer) => [outer, new Chart(outer, 'Inner')]),
};

function files(app, layout) {
  const [platform, pools] = layout(app);
  const controller = new ScaleSetController(platform, 'Arc', { includeCrds: false, metrics: {} });
  const env = { FLAG: 'on', SCRIPT: 'a\n  b\n' };
  new RunnerScaleSet(pools, 'Linux', {
    ...BASICS,
    controller,
    env,
    containerMode: ContainerMode.kubernetes(),
    gpu: {},
    nodeSelector: { gpu: 'true' },
  });
  new ApiObject(pools, 'Own', { apiVersion: 'v1', kind: 'ConfigMap', data: { a: Lazy.any({ produce: () => '1e3' }) } });
  app.synth();
  return readdirSync(app.outdir).map((file) => [file, Yaml.load(join(app.outdir, file))]);
}

test.each(Object.entries(LAYOUTS))('FastApp writes what App writes for %s', (_, layout) => {
  expect(files(new FastApp({ outdir: scratch() }), layout)).toEqual(files(new App({ outdir: scratch() }), layout));
});

test("our objects come out as cdk8s's own toJson gives them, key order included", () => {
  const { chart, add } = fleet({}, { labels: { team: 'ci' } });
  add('Linux', { containerMode: ContainerMode.dind(), runnerGroup: null });
  const objects = chart.node.findAll().filter((construct) => construct instanceof ApiObject);
  const texts = (toJson) => objects.map((object) => JSON.stringify(toJson(object)));
  expect(texts((object) => object.toJson())).toEqual(texts((object) => ApiObject.prototype.toJson.call(object)));
});

test("a resolver of the user's own sees our objects", () => {
  const resolver = { resolve: (context) => context.value === '${REGION}' && context.replaceValue('eu') };
  const chart = new Chart(new App({ resolvers: [resolver] }), 'All');
  const controller = new ScaleSetController(chart, 'Arc', { includeCrds: false, env: { REGION: '${REGION}' } });
  expect(controller.apiObject.toJson().spec.template.spec.containers[0].env).toContainEqual({
    name: 'REGION',
    value: 'eu',
  });
});

test.each([0, 1])("FastApp runs the app's validations with %i charts, and writes nothing", (charts) => {
  const app = new FastApp({ outdir: scratch() });
  if (charts) new Chart(app, 'All');
  app.node.addValidation({ validate: () => ['no owner is named'] });
  expect(() => app.synth()).toThrow('no owner is named');
  expect(readdirSync(app.outdir)).toEqual([]);
});
