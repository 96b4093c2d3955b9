import { join, relative } from 'node:path';
import { PlacedFinding } from '../../src/rules/finding';
import { valuesOf } from '../../src/sources/helm/release';
import { readInputs } from '../../src/sources/read';
import { checkFiles, Content, fluxChart, imported, POOL, useFiles } from '../import/support';

export const REGISTRY = 'oci://ghcr.io/actions/actions-runner-controller-charts';
export const SCALE_SET = 'gha-runner-scale-set';

export const object = (apiVersion: string, kind: string, name: string, rest = {}) => ({
  apiVersion,
  kind,
  metadata: { name },
  ...rest,
});
export const configMap = (name: string, data: object) => object('v1', 'ConfigMap', name, { data });
export const fluxPool = (values = {}, spec = {}, name = 'pool') =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, {
    spec: { ...fluxChart(SCALE_SET, '0.14.2'), values: { ...POOL, ...values }, ...spec },
  });
export const fluxKustomization = (name: string, path: string, spec = {}) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, {
    spec: { path, sourceRef: { kind: 'GitRepository', name: 'flux-system' }, ...spec },
  });
export const application = (name: string, source: object, destination: object = { namespace: 'ci' }) =>
  object('argoproj.io/v1alpha1', 'Application', name, {
    spec: { source: { repoURL: 'https://github.com/acme/infra.git', ...source }, destination },
  });

/** Call at the top of a test file. Each repository's methods take paths in it, and without any its root. */
export function useRepositories() {
  const { write } = useFiles();
  return (files: Record<string, Content>) => {
    const { folder } = write({ '.git/HEAD': '', ...files });
    const within = (paths: string[]) => (paths.length ? paths : ['.']).map((path) => join(folder, path));
    const brief = ({ severity, code, file, line }: Omit<PlacedFinding, 'path'>) =>
      `${severity} ${code} ${relative(folder, file)}:${line}`;
    const read = (...paths: string[]) => readInputs(within(paths), {}, []);
    const findings = (...paths: string[]) => checkFiles(within(paths), {}).findings;
    return {
      folder,
      read,
      findings,
      brief,
      releases: (...paths: string[]) =>
        read(...paths).releases.map((release) => ({
          chart: release.chart.name,
          name: release.name ?? release.suggestedName,
          namespace: release.namespace,
          version: release.version?.value,
          values: valuesOf(release).value as any,
        })),
      check: (...paths: string[]) => findings(...paths).map(brief),
      import: (...paths: string[]) => imported(within(paths)),
    };
  };
}

export const poolNames = (result: { objects: any[] }) =>
  result.objects.filter(({ kind }) => kind === 'AutoscalingRunnerSet').map(({ metadata }) => metadata.name);
