import { Construct, IConstruct } from 'constructs';
import { COMMON_TYPES, refuse, validate } from './checks';
import { account, Emitter } from './emitter';
import { withoutUnset } from './merge';
import { nameFromId } from './names';
import { PodTemplate } from './pod-template';
import { PoolSettings } from './pool-settings';
import { isolationOf, jobPodLabels, ProtectedPods } from './protection';
import { checkWritable } from './writable';
import * as k8s from '../../k8s';
import { checkText, DNS_LABEL } from '../../rules/formats';
import { Report, within } from '../../rules/problem';
import { checkThen } from '../../rules/schema';

/** A subject of a RoleBinding, in the shape that cdk8s-plus reads. */
export interface SubjectConfiguration {
  /** Always `ServiceAccount`. */
  readonly kind: string;
  /** The ServiceAccount's name. */
  readonly name: string;
  /** The ServiceAccount's namespace. */
  readonly namespace: string;
}

/** Someone to bind a role to. In TypeScript, cdk8s-plus takes it as it is: `role.bind(pool.subject)`. */
export interface ISubject extends IConstruct {
  /** The subject as plain data. */
  toSubjectConfiguration(): SubjectConfiguration;
}

/** Where a rule holds. */
export interface GrantOptions {
  /**
   * The namespace of the objects that the rule is about.
   * @default - the pool's
   */
  readonly namespace?: string;
}

/** @internal The pods in which a pool's jobs run, be they the runners' or their own. */
export interface JobPods extends ProtectedPods {
  /** Their ServiceAccount, which is unknown where there is an obstacle. */
  readonly jobAccount?: string;
  /** Why they have neither our label nor an account of ours, and what to do about it. */
  readonly obstacle?: [reason: string, fix: string];
}

class Subject extends Construct implements ISubject {
  constructor(
    scope: Construct,
    private readonly configuration: SubjectConfiguration,
  ) {
    super(scope, 'Subject');
  }

  public toSubjectConfiguration(): SubjectConfiguration {
    return { ...this.configuration };
  }
}

/** @internal Lets others refer to a pool's jobs. */
export class JobAccess {
  private readonly rules = new Map<string, k8s.PolicyRule[]>();
  private made?: Subject;

  constructor(
    private readonly emitter: Emitter,
    private readonly settings: PoolSettings,
    public readonly pods: JobPods,
  ) {
    if (settings.jobRules?.length) this.addRules('jobRules', settings.jobRules, emitter.shared.namespace);
  }

  public selector(): Record<string, string> {
    const { hasJobPods, podSelector, stem } = this.pods;
    this.checkReached('jobPodSelector');
    return hasJobPods ? jobPodLabels(stem) : { ...podSelector };
  }

  /** `use` names what the user called or set. */
  public subject(use = 'subject'): ISubject {
    if (this.made) return this.made;
    const { emitter, pods } = this;
    const isolation = isolationOf(this.settings);
    if (isolation && !isolation.apiServer) {
      const message = 'is for calls to the API server, which networkIsolation blocks';
      refuse(emitter.scope, [use], 'cut-off', message, 'set networkIsolation.apiServer');
    }
    this.checkReached(use);
    const [name, { namespace }] = [pods.jobAccount!, emitter.shared];
    return (this.made = new Subject(emitter.scope, { kind: 'ServiceAccount', name, namespace }));
  }

  public grant(rule: k8s.PolicyRule, options: GrantOptions = {}): void {
    validate(this.emitter.scope, (outer) => {
      const report = within(outer, 'grantJobs');
      checkThen(rule, 'k8s.PolicyRule', COMMON_TYPES, report, () => checkWritable(rule, report));
      checkThen(options, 'props.GrantOptions', COMMON_TYPES, report, () =>
        checkText(options.namespace, DNS_LABEL, ['namespace'], report),
      );
    });
    this.addRules('grantJobs', [withoutUnset(rule)], options.namespace ?? this.emitter.shared.namespace);
  }

  private addRules(use: string, added: k8s.PolicyRule[], namespace: string): void {
    const subject = this.subject(use).toSubjectConfiguration();
    const rules = [...(this.rules.get(namespace) ?? []), ...added];
    this.rules.set(namespace, rules);
    const isOwn = namespace === subject.namespace;
    const id = isOwn ? 'Jobs' : `Jobs-${namespace}-`;
    if (this.emitter.update(`${id}Role`, { rules })) return;
    // Pools of one name in two namespaces may both have rights in a third. No namespace has a dot in its name.
    const name = `${isOwn ? '' : `${subject.namespace}.`}${this.pods.stem}-jobs`;
    this.emitter.grant(id, { name, rules, subjects: [account(subject.namespace, subject.name)], meta: { namespace } });
  }

  private checkReached(use: string): void {
    validate(this.emitter.scope, (report) => checkJobPodsReached([use], this.pods.obstacle, report));
  }
}

/** @internal The account of jobs that would otherwise share the namespace's `default`, and so each other's rights. */
export function jobAccountOf(stem: string): string {
  return nameFromId(`${stem}-job`, 63);
}

/** @internal Adds that account, unless the user has given the jobs' pod another. */
export function addJobAccount(
  emitter: Emitter,
  stem: string,
  { spec }: PodTemplate,
  imagePullSecrets?: k8s.LocalObjectReference[],
): void {
  const name = jobAccountOf(stem);
  if (spec!.serviceAccountName === name) {
    emitter.add('JobServiceAccount', 'v1/ServiceAccount', name, { imagePullSecrets });
  }
}

/** @internal Refuses each of `uses`, which needs job pods to have our label or account. */
export function checkJobPodsReached(uses: string[], obstacle: JobPods['obstacle'], report: Report): void {
  if (!obstacle) return;
  for (const use of uses) report([use], 'unsupported', `cannot reach job pods ${obstacle[0]}`, obstacle[1]);
}
