import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { transformSync } from 'esbuild';
import * as checking from '../../src/check';
import { importFiles, ImportOptions, manifestsOf } from '../../src/import';
import { printProgram } from '../../src/import/program/print';
import { readDocuments, toYamlStream } from '../../src/manifests';
import { PlacedFinding } from '../../src/rules/finding';
import { formatPath } from '../../src/rules/problem';
import { chartNamed } from '../../src/sources/charts';
import { shared, useScratch } from '../support/paths';

/** Text as it is, an object as one document, or a list of objects as several. */
export type Content = string | object;

export const POOL = {
  githubConfigUrl: 'https://github.com/acme',
  githubConfigSecret: 'github-app',
  controllerServiceAccount: { name: 'arc-gha-rs-controller', namespace: 'arc-systems' },
};
export const RUNNER = {
  name: 'runner',
  image: 'ghcr.io/actions/actions-runner:2.338.0',
  command: ['/home/runner/run.sh'],
};
export const withPod = (spec: object, more = {}) => ({ ...POOL, ...more, template: { spec } });

export const legacy = (kind: string, name: string, spec: object, metadata = {}) => ({
  apiVersion: 'actions.summerwind.dev/v1alpha1',
  kind,
  metadata: { name, namespace: 'ci', ...metadata },
  spec,
});
export const deployment = (runner = {}, more = {}) =>
  legacy('RunnerDeployment', 'build', {
    ...more,
    template: { spec: { organization: 'acme', labels: ['linux'], ...runner } },
  });
export const autoscaler = (spec = {}) =>
  legacy('HorizontalRunnerAutoscaler', 'build', {
    scaleTargetRef: { name: 'build' },
    minReplicas: 1,
    maxReplicas: 8,
    ...spec,
  });
export const WEBHOOK = { scaleUpTriggers: [{ githubEvent: { workflowJob: {} }, duration: '30m' }] };

export const helmRelease = (spec: object, name = 'pool') => ({
  apiVersion: 'helm.toolkit.fluxcd.io/v2',
  kind: 'HelmRelease',
  metadata: { name, namespace: 'ci' },
  spec,
});
export const fluxChart = (chart: string, version?: string) => ({ chart: { spec: { chart, version } } });

/** Call at the top of a test file. */
export function useFiles() {
  const scratch = useScratch();
  const write = (files: Record<string, Content>) => {
    const folder = scratch();
    const paths = Object.entries(files).map(([name, content]) => {
      const path = join(folder, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(
        path,
        typeof content === 'string' ? content : toYamlStream(JSON.parse(JSON.stringify([content].flat()))),
      );
      return path;
    });
    return { folder, paths };
  };
  const numbered = (contents: Content[]) =>
    write(Object.fromEntries(contents.map((content, index) => [`${index}.yaml`, content]))).paths;
  return {
    write,
    check: (...contents: Content[]) => checkFiles(numbered(contents), {}).findings,
    /** Each element of `contents` is a file. */
    run: (contents: Content[], options: ImportOptions = {}) => imported(numbered(contents), options),
  };
}

/** With each path as the command prints it. */
const printed = (findings: PlacedFinding[]) => findings.map((one) => ({ ...one, path: formatPath(one.path) }));

export function checkFiles(...args: Parameters<typeof checking.checkFiles>) {
  const result = checking.checkFiles(...args);
  return { ...result, findings: printed(result.findings) };
}

export function imported(paths: string[], options: ImportOptions = {}) {
  const { findings: placed, program } = importFiles(paths, options);
  const findings = printed(placed);
  const errors = findings.filter(({ severity }) => severity === 'error');
  const demand = () => {
    if (!program) throw new Error(errors.map(({ path, message }) => `${path} ${message}`).join('\n'));
    return program;
  };
  let objects: any[];
  return {
    findings,
    errors,
    program,
    get source() {
      return printProgram(demand());
    },
    get objects() {
      return (objects ??= manifestsOf(demand(), {}));
    },
    one(kind: string) {
      const found = this.objects.filter((object) => object.kind === kind);
      expect(found).toHaveLength(1);
      return found[0];
    },
  };
}

/** Runs a printed program against the library's source, and gives the objects of its chart. */
export function execute(source: string, env: Record<string, string | undefined> = {}) {
  const cdk8s = jest.requireActual('cdk8s');
  let objects: any[] = [];
  class App extends cdk8s.App {
    public synth() {
      objects = this.charts.flatMap((chart: any) => chart.toJson());
    }
  }
  const modules: Record<string, unknown> = {
    cdk8s: { ...cdk8s, App },
    'cdk8s-actions-runners': jest.requireActual('../../src'),
  };
  const { code } = transformSync(source, { loader: 'ts', format: 'cjs' });
  new Function('require', 'process', code)((name: string) => modules[name], { env });
  return objects;
}

export const objectsIn = (file: string) => [...readDocuments([file])].map(({ value }) => value as any);

/** The charts' cases in ../shared, each with what Helm rendered from it. */
export function renderedCases() {
  const root = shared('upstream', 'rendered');
  return readdirSync(root).flatMap((chartName) =>
    readdirSync(join(root, chartName))
      .filter((name) => name !== 'keys.txt')
      .map((name) => {
        const [values, manifests] = ['values.yaml', 'manifests.yaml'].map((file) => join(root, chartName, name, file));
        const [, release, namespace] = /release: (\S+), namespace: (\S+)/.exec(readFileSync(values, 'utf8'))!;
        const options = { chart: chartNamed(chartName)!, release, namespace };
        return { title: `${chartName}/${name}`, values, manifests, options };
      }),
  );
}
