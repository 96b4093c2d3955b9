import { App, Chart } from 'cdk8s';
import { GitHubAuth, GitHubScope } from '../../src';
import { CRD, isGuard, NAMESPACE } from '../../src/fleet/kinds';
import { isA, KubeObject, reference } from '../../src/fleet/objects';
import { Api } from '../cluster/support/api';
import { unserved } from '../cluster/support/objects';
import { eventually, useControlPlane } from '../support/control-plane';

export const ACME = { github: GitHubScope.organization('acme'), auth: GitHubAuth.token('ghp_first'), image: 'runner' };

export function objectsOf(build: (chart: Chart) => unknown): any[] {
  const chart = new Chart(new App(), 'Fleet');
  build(chart);
  return chart.toJson().map(unserved);
}

export const ofKind = (objects: any[], kind: string) => objects.find((object) => object.kind === kind);

/** A control plane with no controller of any kind, on which the tests play the controllers' part. */
export function useGuardedCluster() {
  const cluster = useControlPlane();
  const api = new Api(cluster);

  /** Why plain kubectl is refused, or '' if it is not. */
  const refusalOf = (args: string[], objects?: object[]) => {
    const { status, stderr } = cluster.tryKubectl([...args, ...(objects ? ['-f', '-'] : [])], objects);
    return status === 0 ? '' : stderr;
  };
  const tryApplying = (objects: object[], ...flags: string[]) =>
    refusalOf(['apply', '--dry-run=server', ...flags], objects);
  const tryDeleting = (objects: object[], ...flags: string[]) =>
    refusalOf(['delete', '--dry-run=server', ...flags], objects);

  /** Policies, and the objects that they compare with, reach the API server a moment after they are stored. */
  const until = (probe: () => string, expected: RegExp | string) =>
    eventually(`the answer ${expected || 'yes'}`, () => {
      const answer = probe();
      if (expected) expect(answer).toMatch(expected);
      else expect(answer).toBe('');
      return true;
    });

  /** The API server looks for new kinds of params every 30 seconds, but at once the first time. */
  async function install(objects: KubeObject[]) {
    const crds = objects.filter((object) => isA(object, CRD));
    if (crds.length) {
      cluster.apply(crds);
      await cluster.waitForCrds();
    }
    cluster.apply(objects.filter((object) => !crds.includes(object) && !isGuard(object)));
    if (objects.some(isGuard)) cluster.apply(objects.filter(isGuard));
  }

  async function addNamespaces(...names: string[]) {
    for (const name of names) {
      if (!(await api.get(reference(NAMESPACE, name)))) await api.create(reference(NAMESPACE, name));
      await api.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default', namespace: name } });
    }
  }

  return { cluster, api, refusalOf, tryApplying, tryDeleting, until, install, addNamespaces };
}
