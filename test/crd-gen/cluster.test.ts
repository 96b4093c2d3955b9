import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { App, Chart } from 'cdk8s';
import fc from 'fast-check';
import { crdWithSpec, crdWithVersions, filler, headroomToCut, list, object, string, version } from './fixtures';
import { SlimCrds } from '../../src';
import { appliedSize, generateCrds, readCrds, slimCrd } from '../../src/crd-gen';
import { listFiles, toYaml } from '../../src/manifests';
import { anyData } from '../manifests/arbitraries';
import { actionsRunners } from '../support/cli';
import { useControlPlane } from '../support/control-plane';
import { describeWith } from '../support/needs';
import { shared, useScratch } from '../support/paths';

const scratch = useScratch();
const rules = (rule) => ({ 'x-kubernetes-validations': [{ rule }] });

describeWith(['cluster'], 'with a real API server', () => {
  const cluster = useControlPlane();
  /** What kubectl makes of files, as JSON text, which keeps 64-bit integers. */
  const kubectlReads = (args, input?) =>
    cluster.kubectl(['annotate', '--local', '-o', 'json', 'read=yes', ...args], input);

  test('a CRD that we measure at 262,144 bytes is accepted, and one at 262,145 refused', () => {
    const sized = (bytes, kind) => {
      const make = (padding) => {
        const description = `<a> & é 日本 😀 \u2028 \b \x7f \x01 "\\${'x'.repeat(padding)}`;
        const crd = crdWithSpec({ type: 'integer', description, default: 2n ** 60n + 1n, example: [1e21, 1e-7] }, kind);
        const annotations = { note: 'é <counts twice>', 'kubectl.kubernetes.io/last-applied-configuration': '{}' };
        return { ...crd, metadata: { ...crd.metadata, namespace: 'dropped', creationTimestamp: null, annotations } };
      };
      return toYaml(make(bytes - appliedSize(make(0))));
    };
    // A dry run, because once stored, the control characters would break the server's OpenAPI document.
    const apply = (yaml) => cluster.apply(yaml, '--dry-run=server');
    expect(apply(sized(262_144, 'Fit'))).toContain('created');
    expect(() => apply(sized(262_145, 'Over'))).toThrow('may not be more than 262144 bytes');
  });

  test('kubectl reads our YAML as the data that was written', () => {
    const data = fc.sample(anyData, { seed: 4, numRuns: 1000 });
    const text = kubectlReads(
      ['-f', '-'],
      toYaml({ apiVersion: 'example.com/v1', kind: 'Data', metadata: { name: 'a' }, data }),
    );
    const digits = JSON.stringify(data, (_key, value) => (typeof value === 'bigint' ? `${value}n` : value));
    const exact = text.replace(/(?<=^ *(?:".*": )?)-?\d{16,19}(?=,?$)/gm, (n) =>
      Number.isSafeInteger(+n) ? n : `"${n}n"`,
    );
    expect(JSON.parse(exact).data).toEqual(JSON.parse(digits));
  });

  test('a collapsed CRD stores the same object, and still enforces its rules', async () => {
    const port = object(
      {
        port: { type: 'integer' },
        protocol: { ...string, default: 'TCP' },
        'max-age': { type: 'integer' },
        ...filler(30),
      },
      { required: ['port'] },
    );
    const ports = list(port, {
      maxItems: 9,
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['port', 'protocol'],
    });
    const choice = object({ a: string, ...filler(30) }, { oneOf: [{ properties: { a: { maxLength: 1 } } }] });
    const extra = { type: 'object', additionalProperties: list(object({ deep: object(filler(30)) })) };
    const spec = object(
      { ports, choice, extra },
      rules('self.ports.all(p, !has(p.max__dash__age) || p.max__dash__age > 0)'),
    );
    const loose = crdWithSpec(spec, 'Loose');
    const { crd, collapsed } = slimCrd(loose, { collapse: true, headroom: headroomToCut(loose, 2200) });
    expect(collapsed.map(({ path }) => path)).toEqual(['spec.ports', 'spec.choice', 'spec.extra']);
    cluster.apply([crdWithSpec(spec, 'Tight'), crd]);
    await cluster.waitForCrds();

    const create = (kind, item) => {
      const fields = { ports: [item], choice: { filler1: 'b' }, extra: { key: [{ deep: { filler2: 'c' } }] } };
      const resource = { apiVersion: 'example.com/v1', kind, metadata: { name: 'a' }, spec: fields };
      return JSON.parse(cluster.apply([resource], '--dry-run=server', '-o', 'json')).spec;
    };
    const stored = create('Loose', { port: 80, filler0: 'a' });
    expect(stored).toEqual(create('Tight', { port: 80, filler0: 'a' }));
    expect(stored.ports).toEqual([{ port: 80, protocol: 'TCP', filler0: 'a' }]);
    expect(() => create('Loose', { port: 80, 'max-age': 0 })).toThrow('failed rule');
  });

  test('versions with selectable fields stay acceptable', () => {
    const root = (description) => object({ spec: object({ pick: { ...string, description }, ...filler(9) }) });
    const selectable = { selectableFields: [{ jsonPath: '.spec.pick' }] };
    const twin = crdWithVersions([version('v1', root('a'), selectable), version('v2', root('a'), selectable)], 'Twin');
    const unlike = crdWithVersions([version('v1', root('a'), selectable), version('v2', root('b'))], 'Unlike');
    const results = [
      slimCrd(twin, { headroom: headroomToCut(twin, 1) }),
      slimCrd(twin, { headroom: headroomToCut(twin, 100), collapse: true }),
      slimCrd(unlike, { all: true }),
    ];
    expect(results.map(({ keptDescriptions }) => keptDescriptions)).toEqual([0, 0, 1]);
    expect(results.map(({ size }) => size)).toEqual(results.map(({ crd }) => appliedSize(crd)));
    expect(
      cluster
        .apply(
          results.map(({ crd }) => crd),
          '--dry-run=server',
        )
        .match(/created/g),
    ).toHaveLength(3);
  });

  test('a generated CRD is accepted', () => {
    const file = join(scratch(), 'api.ts');
    writeFileSync(
      file,
      `interface Step {
        name: string;
        /** @preserveUnknownFields */
        steps?: Step[];
      }
      /**
       * @crd example.com/v1
       * @subresource status
       * @rule self.spec.steps.size() > 0
       */
      export interface Pipeline {
        spec: {
          /**
           * @listType map
           * @listMapKeys name
           */
          steps: Step[];
          /** @schemaDefault "auto" */
          size?: 'auto' | 1 | 2;
          source?: { git: string } | { path: string } | null;
          extra?: Record<string, unknown>;
        };
        status?: { at?: Date };
      }`,
    );
    expect(cluster.apply(generateCrds(file), '--dry-run=server')).toContain('created');
  });

  describeWith(['shared'], "other projects' CRDs", () => {
    const corpus = shared('crd-corpus');
    const files = listFiles([corpus]).map((file) => relative(corpus, file));
    const isV1 = (file) => !readFileSync(join(corpus, file), 'utf8').includes('apiextensions.k8s.io/v1beta1');
    const flags = (folder, names) => names.flatMap((name) => ['-f', join(folder, name)]);
    let slimmed;

    beforeAll(() => {
      slimmed = scratch();
      expect(actionsRunners(['crd', 'slim', corpus, '--collapse', '--out', slimmed]).status).toBe(0);
    });

    test('are all accepted after slim', () => {
      const v1 = files.filter(isV1);
      const created = cluster.kubectl(['apply', '--dry-run=server', ...flags(slimmed, v1)]).match(/created/g);
      expect(created).toHaveLength(readCrds(...v1.map((file) => join(slimmed, file))).length);
    });

    test('are accepted when SlimCrds includes them', () => {
      const app = new App();
      new SlimCrds(new Chart(app, 'Chart', { namespace: 'apps' }), 'Crds', { files: [join(corpus, 'arc-v0.22.0')] });
      expect(cluster.apply(app.synthYaml(), '--dry-run=server').match(/created/g)).toHaveLength(3);
    });

    test('read the same to kubectl before and after, apart from descriptions', () => {
      // These two fit as they are, so only --all rewrites their anchors and YAML 1.1 scalars.
      for (const input of ['traps.yaml', 'knative-eventing']) {
        const out = input.endsWith('.yaml') ? slimmed : join(slimmed, input);
        expect(actionsRunners(['crd', 'slim', join(corpus, input), '--all', '--out', out]).status).toBe(0);
      }
      const uncollapsed = files.filter((file) => !file.includes('applicationset'));
      // Only a description is text under that key; the corpus's data of that name says "keep" or "other".
      const digest = (folder, names) =>
        kubectlReads(flags(folder, names))
          .replace(/^ *"description": "(?!keep"|other")[^\n]*\n|,$/gm, '')
          .replace(/\{\n *\}/g, '{}')
          .split('\n');
      const firstDifference = (a, b) => (a.length === b.length ? a.find((line, at) => line !== b[at]) : 'length');
      expect(firstDifference(digest(slimmed, uncollapsed), digest(corpus, uncollapsed))).toBeUndefined();
    });
  });
});
