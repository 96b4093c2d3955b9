import { groupBy, someOf } from '../../fleet/collections';
import { Fleet } from '../../fleet/fleet';
import { nameLabelOf, NAMESPACE, RUNNER_DEPLOYMENT, RUNNER_SET } from '../../fleet/kinds';
import { isA, isTerminating, KubeObject, reference, target, titleOf, titlesOf } from '../../fleet/objects';
import { labelOf } from '../../fleet/owners';
import type { PodTemplateSpec } from '../../k8s';
import { selects } from '../../upstream';
import { Finding, KubectlLine } from '../finding';
import { checkPodSecurity, ENFORCE_LABEL } from '../pod-security';
import { formatPath, problemsOf } from '../problem';

export function* checkTemplates(fleet: Fleet): Generator<Finding> {
  for (const [object, error] of fleet.malformed) {
    const isType = error instanceof TypeError;
    yield {
      code: isType ? 'wrong-type' : 'unreadable',
      severity: 'error',
      objects: [object],
      subject: titleOf(object),
      message: isType
        ? 'It has a field of the wrong type, such as a map for a list.'
        : `Its job pod's template cannot be read: ${error.message}`,
      fix: 'Correct it in your source.',
    };
  }
}

/** A pool's pods against the Pod Security level of the Namespace in which they run. */
export function* checkPodLevels(fleet: Fleet): Generator<Finding> {
  const pods = fleet.pools.filter((pool) => !isTerminating(pool)).flatMap((pool) => fleet.podsOf(pool));
  for (const [name, here] of groupBy(pods, ({ namespace }) => namespace)) {
    const namespace = fleet.find(reference(NAMESPACE, name));
    const level = namespace && labelOf(namespace, ENFORCE_LABEL);
    if (level !== 'baseline' && level !== 'restricted') continue;
    const refused = here.flatMap((pod) => {
      const problems = fleet.unlessMalformed(pod.pool, () =>
        problemsOf((report) => checkPodSecurity(level, pod as PodTemplateSpec, report)),
      );
      const fixes = problems.map(({ path, fix }) => `${formatPath(path.slice(1))}: ${fix}`);
      return fixes.length ? { pool: pod.pool, role: pod.role, fixes: someOf(fixes) } : [];
    });
    // The standards have hardly changed since 1.25, and asked for less before.
    const [, minor] = /^v1\.(\d+)$/.exec(labelOf(namespace!, `${ENFORCE_LABEL}-version`) ?? '') ?? [];
    for (const group of groupBy(refused, ({ role, fixes }) => `${role} ${fixes}`).values()) {
      const pools = group.map(({ pool }) => pool);
      yield {
        code: 'pod-security',
        severity: Number(minor) < 25 ? 'warning' : 'error',
        objects: pools,
        subject: titlesOf(pools),
        message: `Its ${group[0].role} pods break the Pod Security level "${level}", which namespace ${name} enforces, so Kubernetes refuses them.`,
        fix: `Use a namespace that allows them, or change the pod (${group[0].fixes}).`,
      };
    }
  }
}

/** Whether a legacy pool's selector does not match its template's labels. */
export function missesOwnRunners(pool: KubeObject): boolean {
  const { selector, template } = (isA(pool, RUNNER_DEPLOYMENT, RUNNER_SET) && pool.spec) || {};
  return !!selector && !selects(selector, { ...template?.metadata?.labels, [nameLabelOf(pool)]: pool.metadata.name });
}

export function* checkSelectors(fleet: Fleet, kubectl: KubectlLine): Generator<Finding> {
  for (const pool of fleet.pools.filter(missesOwnRunners)) {
    const { selector } = pool.spec;
    const patch = JSON.stringify({ spec: { template: { metadata: { labels: selector.matchLabels } } } });
    yield {
      code: 'selector-mismatch',
      severity: 'error',
      objects: [pool],
      subject: titleOf(pool),
      message:
        "Its selector does not match its template's labels, so the controller never sees the runners that it makes.",
      fix: 'Give the template the labels that the selector asks for.',
      commands: selector.matchLabels && [kubectl('patch', ...target(pool), '--type=merge', '-p', patch)],
    };
  }
}
