import { Chart } from 'cdk8s';
import { Construct, DependencyGroup, IConstruct } from 'constructs';
import { GuardedController } from './controller';
import { inNamespaces, matching, Policy, policySpecOf } from './policy';
import { Report, show } from '../../../rules/problem';
import {
  ADMISSION_POLICY,
  FACTS,
  FIRST_MINOR_WITH_POLICIES,
  GUARD_LABEL,
  Kind,
  kubernetesMinorOf,
  POLICY_BINDING,
} from '../../../upstream';
import { validate } from '../checks';
import { Records, recordsOf } from '../claims';
import { Emitter } from '../emitter';
import { ARGO_SYNC_WAVE, FLUX_PRUNE } from '../gitops';
import { ControllerProps } from '../props';

const ID = 'Guards';
const END_ID = 'GuardsComeLast';

type GuardProps = Pick<ControllerProps, 'guards' | 'kubernetesVersion'>;

function hasPolicies(kubernetesVersion: string | undefined): boolean {
  return (kubernetesMinorOf(kubernetesVersion) ?? Infinity) >= FIRST_MINOR_WITH_POLICIES;
}

function checkVersionAllows({ guards, kubernetesVersion }: GuardProps, report: Report): void {
  if (!guards || hasPolicies(kubernetesVersion)) return;
  const message = `(${show(kubernetesVersion)}) has no admission policies, and the controller's guards is true`;
  report(['kubernetesVersion'], 'conflict', message, `remove guards, or use 1.${FIRST_MINOR_WITH_POLICIES} or later`);
}

/** A controller's admission policies and their bindings. */
class Guards extends Construct {
  private readonly emitter: Emitter;
  private readonly prefix: string;
  /** The namespaces in which pools are expected. One binding lists them, and sees those that are added later. */
  private readonly known: string[];
  public readonly objects = new DependencyGroup();

  constructor(
    { scope, shared }: Emitter,
    public readonly props: GuardProps,
    { family, name, watched, poolNamespaces = [] }: GuardedController,
    private readonly policies: Policy[],
  ) {
    super(scope, ID);
    guardsIn(Chart.of(this)).add({ owner: this });
    // Controllers that watch only some namespaces may share a name. No name or namespace has a dot.
    const needsNamespace = watched.length && shared.namespace !== FACTS[family].DEFAULT_NAMESPACE;
    this.prefix = [name, ...(needsNamespace ? [shared.namespace] : []), family].join('.');
    // Flux goes on past a refusal. It would delete the guards, and then the controller at its next try.
    const annotations = { ...shared.annotations, [FLUX_PRUNE]: 'disabled' };
    this.emitter = new Emitter(this, { ...shared, labels: { ...shared.labels, [GUARD_LABEL]: family }, annotations });

    this.known = [...new Set(watched.length ? watched : [shared.namespace, ...poolNamespaces])];

    for (const policy of policies) {
      this.add(ADMISSION_POLICY, policy.id, policySpecOf(policy, watched));
      const where = policy.params?.namespaces ?? ['request'];
      if (where.includes('known')) this.known.forEach((namespace) => this.bind(policy, namespace));
      if (where.includes('controller')) this.bind(policy, shared.namespace);
      if (!where.includes('request')) continue;
      // The known namespaces have bindings of their own, and comparing with a pool twice would double the cost.
      this.bind(policy, undefined, where.includes('known') ? matching(inNamespaces('NotIn', this.known)) : undefined);
    }
  }

  /** Compares requests with the pools of one more namespace. */
  public cover(namespace: string): void {
    if (this.known.includes(namespace)) return;
    this.known.push(namespace);
    for (const policy of this.policies) {
      if (policy.params?.namespaces.includes('known')) this.bind(policy, namespace);
    }
  }

  /** Refuses new objects of a pool while that pool does not exist. */
  public bindToPool(name: string, namespace: string): void {
    for (const { id, poolLabel } of this.policies) {
      const binding = `${id}.${name}.${namespace}`;
      if (!poolLabel || this.node.tryFindChild(`${POLICY_BINDING.kind}-${binding}`)) continue;
      this.add(POLICY_BINDING, binding, {
        policyName: `${this.prefix}.${id}`,
        validationActions: ['Deny'],
        paramRef: { name, namespace, parameterNotFoundAction: 'Deny' },
        matchResources: matching(inNamespaces('In', [namespace]), { matchLabels: { [poolLabel]: name } }),
      });
    }
  }

  private bind({ id, params }: Policy, namespace?: string, matchResources?: object): void {
    const paramRef = params && { namespace, selector: params.selector ?? {}, parameterNotFoundAction: 'Allow' };
    const spec = { policyName: `${this.prefix}.${id}`, validationActions: ['Deny'], paramRef, matchResources };
    this.add(POLICY_BINDING, namespace ? `${id}.${namespace}` : id, spec);
  }

  private add(type: Kind, name: string, spec: object): void {
    // Argo CD deletes the lowest wave last, and stops at a refusal. It may prune a role in the bindings' wave, by when
    // the policy that held the role must have been updated.
    const controllers = Number(this.emitter.shared.annotations![ARGO_SYNC_WAVE]) || 0;
    const annotations = { [ARGO_SYNC_WAVE]: String(controllers - (type === ADMISSION_POLICY ? 2 : 1)) };
    const [id, { apiVersion, kind }] = [`${type.kind}-${name}`, type];
    this.objects.add(
      this.emitter.add(id, `${apiVersion}/${kind}`, `${this.prefix}.${name}`, { spec }, { annotations }),
    );
  }
}

/** Adds the guards to the emitter's construct, unless the props decline them or the cluster is too old. */
export function addGuards(
  emitter: Emitter,
  props: GuardProps,
  controller: GuardedController,
  policiesOf: (controller: GuardedController) => Policy[],
  byDefault = true,
): void {
  validate(emitter.scope, (report) => checkVersionAllows(props, report));
  if ((props.guards ?? byDefault) && hasPolicies(props.kubernetesVersion)) {
    new Guards(emitter, props, controller, policiesOf(controller));
  }
}

export interface GuardedPool {
  /** Unset where it is not known yet. */
  readonly namespace?: string;
  /** For the policies that have a `poolLabel`. */
  readonly name?: string;
  /** It counts only if the controller states neither that nor `guards`. */
  readonly kubernetesVersion?: string;
}

/** Tells a controller's guards about a pool, which may be synthesised apart from it. */
export function tellGuards(controller: IConstruct, { name, namespace, kubernetesVersion }: GuardedPool): void {
  const guards = controller.node.tryFindChild(ID);
  if (!(guards instanceof Guards)) return;
  const { props } = guards;
  if (!props.guards && !hasPolicies(props.kubernetesVersion ?? kubernetesVersion)) {
    controller.node.tryRemoveChild(ID);
  } else if (namespace) {
    guards.cover(namespace);
    if (name) guards.bindToPool(name, namespace);
  }
}

/** Every pool calls this. A controller of another app is left as it is. */
export function guardPool(pool: Construct, controller: IConstruct, facts: GuardedPool): void {
  if (controller.node.root === pool.node.root) tellGuards(controller, facts);
  moveGuardsToEnd(Chart.of(pool));
}

function guardsIn(chart: Chart): Records<{ owner: Guards }> {
  return recordsOf(chart, 'guards');
}

/**
 * `kubectl delete -f` goes through a file in order, and no policy can hold a policy, so the guards must come last.
 * cdk8s writes an object where the first construct that depends on it stands.
 */
function moveGuardsToEnd(chart: Chart): void {
  const objects = guardsIn(chart)
    .all()
    .map(({ owner }) => owner.objects);
  if (!objects.length) return;
  chart.node.tryRemoveChild(END_ID);
  new Construct(chart, END_ID).node.addDependency(...objects);
}
