import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { valuesSchemaOf } from '../../build-tools/values-schema';
import { CODES } from '../../src/rules/codes';
import { CHARTS } from '../../src/sources/charts';
import { objectsIn, POOL, renderedCases, RUNNER, withPod } from '../import/support';
import { describeWith } from '../support/needs';
import { ROOT, shared } from '../support/paths';

test('the manual lists every rule, and no other', () => {
  const rows = readFileSync(join(ROOT, 'docs', 'rules.md'), 'utf8').matchAll(/^\| `(.*?)` \| (.*) \|$/gm);
  expect(Object.fromEntries([...rows].map(([, code, meaning]) => [code, meaning]))).toEqual(CODES);
});

const schemaOf = (chart) => JSON.parse(readFileSync(join(ROOT, 'schemas', `${chart}.schema.json`), 'utf8'));
const ajv = new Ajv({ strict: false, inlineRefs: false, code: { optimize: false } });
CHARTS.forEach(({ name }) => ajv.addSchema(schemaOf(name), name));
const faultOf = (chart, values) => (ajv.validate(chart, values) ? undefined : ajv.errorsText());

test.each(CHARTS)('the schema of $name is fresh', (chart) =>
  expect(schemaOf(chart.name)).toEqual(valuesSchemaOf(chart)),
);

test.each<[object, RegExp | undefined]>([
  [{ ...POOL, maxRunners: null, global: { a: 1 }, 'x-common': {}, containerMode: { type: '' } }, undefined],
  [withPod({ nodeSelector: { a: 'b' } }, { githubConfigSecret: { github_app_id: 1 } }), undefined],
  [{ maxRunner: 1 }, /additional properties/],
  [{ maxRunners: '5' }, /maxRunners must be integer/],
  [{ containerMode: { type: 'docker' } }, /allowed values/],
  [withPod({ containers: [{ ...RUNNER, imagePullPolicy: 'always' }] }), /imagePullPolicy.*allowed values/],
  [withPod({ containers: [{ image: 'a' }] }), /required property 'name'/],
])("a pool's values %j", (values, fault) =>
  expect(faultOf('gha-runner-scale-set', values)).toEqual(fault && expect.stringMatching(fault)),
);

describeWith(['shared'], 'the schemas', () => {
  test('take all values that Helm has rendered', () => {
    const faults = renderedCases().map(({ title, values, options }) => [
      title,
      faultOf(options.chart.name, objectsIn(values)[0] ?? {}),
    ]);
    expect(faults.filter(([, fault]) => fault)).toEqual([]);
  });

  test.each(readdirSync(shared('cases', 'valid')))('take valid/%s', (name) => {
    const file = shared('cases', 'valid', name);
    const [, chart] = /: (\S+)/.exec(readFileSync(file, 'utf8'))!;
    expect(faultOf(chart, objectsIn(file)[0])).toBeUndefined();
  });
});
