import { existsSync } from 'node:fs';
import { imported, objectsIn, renderedCases } from './support';
import { Fleet } from '../../src/fleet/fleet';
import { isPool } from '../../src/fleet/kinds';
import { manifestsOf } from '../../src/import';
import { importFleet } from '../../src/import/live';
import { printProgram } from '../../src/import/program/print';
import { describeWith } from '../support/needs';
import { shared } from '../support/paths';

const idOf = ({ kind, metadata }: any) => `${kind} ${metadata.name}`;

describeWith(['shared'], 'importing what a chart has installed', () => {
  const cases = existsSync(shared('upstream')) ? renderedCases() : [{ values: '' } as never];
  test.each(cases)(
    'gives the workloads that importing its values gives: $values',
    async ({ values, manifests, options }) => {
      const all = objectsIn(manifests).map((one) => ({
        ...one,
        metadata: {
          ...one.metadata,
          namespace: /^Cluster|Configuration$/.test(one.kind)
            ? undefined
            : (one.metadata.namespace ?? options.namespace),
        },
      }));
      const { program, findings } = importFleet(new Fleet(all.filter(({ kind }) => kind !== 'Secret')), {});
      expect(findings.filter(({ severity, code }) => severity !== 'note' && code === 'not-imported')).toEqual([]);
      const live: any[] = manifestsOf(program!, {});
      const ofValues = imported([values], options).objects;

      const names = (objects: any[]) =>
        objects
          .filter(({ kind }) => !/Secret|Monitor|Budget|Policy/.test(kind))
          .map(idOf)
          .sort();
      expect(names(live)).toEqual(names(ofValues));
      // garo reads a Secret that it only refers to under two sets of keys, and its own under one.
      const hasOwnApp = ofValues.some(({ data }: any) => data?.GITHUB_APP_PRIVATE_KEY);
      const comparable = ({ env, ...container }: any) => ({
        ...container,
        env: env?.filter(({ name }) => !(hasOwnApp && name.startsWith('GITHUB_APP_'))),
      });
      const workloads = (objects: any[]) =>
        objects
          .filter((one) => one.kind === 'Deployment' || isPool(one))
          .map(({ spec: { template, ...spec } }) => ({
            ...spec,
            pod: { ...template.spec, containers: template.spec.containers.map(comparable) },
          }));
      expect(workloads(live)).toEqual(workloads(ofValues));
      expect(await printProgram(program!)).not.toMatch(/GitHubAuth\.(token|app)/);
    },
  );
});

test('a cluster with nothing to import is an error', () => {
  expect(() => importFleet(new Fleet([]), { namespace: 'ci' })).toThrow('namespace ci has no controller and no pool');
});
