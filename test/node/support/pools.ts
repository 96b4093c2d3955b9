import { Chart, Testing } from 'cdk8s';
import type { Namespace } from './namespace';
import {
  GaroOperator,
  GaroRunnerPool,
  GaroRunnerPoolProps,
  GitHubAuth,
  GitHubScope,
  RunnerScaleSet,
  RunnerScaleSetProps,
  ScaleSetController,
} from '../../../src';

/** A pool as its controller would run it. */
export interface Pool {
  /** The pool's own object, which needs its CRD. */
  resource?: object;
  /** What its pods need. */
  objects: object[];
  template: { metadata?: object; spec: any };
  /** Whether its runners run `config.sh`. The others are handed their configuration. */
  registers?: boolean;
}

/** The props that put a pool in this namespace, with its GitHub. */
export function placedIn({ name, github }: Namespace) {
  return { name: 'linux', namespace: name, github: GitHubScope.organization('acme', { serverUrl: github.url }) };
}

export const AUTH = GitHubAuth.token('ghp_first');

export function scaleSet(namespace: Namespace, props: Partial<RunnerScaleSetProps> = {}): Pool {
  const { resource, objects } = synth('AutoscalingRunnerSet', (chart) => {
    const attributes = { version: '0.14.2', namespace: 'absent', serviceAccountName: 'absent' };
    const controller = ScaleSetController.fromAttributes(chart, 'Arc', attributes);
    new RunnerScaleSet(chart, 'Pool', { ...placedIn(namespace), controller, auth: AUTH, ...props });
  });
  const { proxy, template } = structuredClone(resource.spec);
  // The controller appends these to the runner's variables, and gives them to no other container.
  const added = Object.entries({
    http_proxy: proxy?.http?.url,
    https_proxy: proxy?.https?.url,
    no_proxy: proxy?.noProxy?.join(),
  }).flatMap(([name, value]) => (value ? [{ name, value }] : []));
  const runner = template.spec.containers.find(({ name }: any) => name === 'runner');
  runner.env = [...(runner.env ?? []), ...added];
  return { resource, objects, template };
}

export function garoPool(namespace: Namespace, props: Partial<GaroRunnerPoolProps> = {}): Pool {
  const { resource, objects } = synth('GithubActionRunner', (chart) => {
    const controller = GaroOperator.fromAttributes(chart, 'Garo', {
      namespace: 'absent',
      serverUrl: namespace.github.url,
    });
    new GaroRunnerPool(chart, 'Pool', { ...placedIn(namespace), controller, auth: AUTH, maxRunners: 1, ...props });
  });
  const registration = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: `${resource.metadata.name}-regtoken`, namespace: namespace.name },
    stringData: { RUNNER_TOKEN: namespace.github.registrationToken('orgs/acme') },
  };
  return { resource, objects: [...objects, registration], template: resource.spec.podTemplateSpec, registers: true };
}

function synth(kind: string, build: (chart: Chart) => void) {
  const chart = Testing.chart();
  build(chart);
  // No controller is there to remove a finalizer.
  const all = Testing.synth(chart).map(({ metadata: { finalizers: _, ...metadata }, ...rest }) => ({
    ...rest,
    metadata,
  }));
  const resource = all.find((object) => object.kind === kind);
  return { resource, objects: all.filter((object) => object !== resource) };
}
