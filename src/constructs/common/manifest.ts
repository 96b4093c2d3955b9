import {
  ApiObject,
  ApiObjectMetadata,
  ApiObjectProps,
  App,
  Chart,
  ImplicitTokenResolver,
  JsonPatch,
  Lazy,
  LazyResolver,
  NumberStringUnionResolver,
  resolve,
} from 'cdk8s';
import { Construct, IConstruct, IDependable } from 'constructs';
import { refuse, validate } from './checks';
import { claim } from './claims';
import { fleetChanged, joinFleet, sharesCluster } from './fleet-check';
import { sortedCopy } from './plain';
import { checkWritable } from './writable';
import { ANNOTATION_LIMIT, appliedSize } from '../../crd-gen/measure';
import { KubeObject } from '../../fleet/objects';
import { checkMetadata, checkText, DNS_LABEL } from '../../rules/formats';
import { Report, show, within } from '../../rules/problem';
import { checkServiceAnnotations } from '../../rules/service-rules';
import { holdsToken } from '../../rules/tokens';

const BUILT_IN_RESOLVERS = [LazyResolver, ImplicitTokenResolver, NumberStringUnionResolver];
const CLUSTER_SCOPED =
  /^(Namespace|PriorityClass|CustomResourceDefinition|Cluster[A-Z]\w+|\w+WebhookConfiguration|\w+AdmissionPolicy\w*)$/;

/** A last look at an object as it will be written. `patched` says whether JSON patches or resolvers have changed it. */
export type Guard = (object: any, patched: boolean, report: Report) => void;

/** An object that this library emits. */
export class Manifest extends ApiObject {
  private patched = false;
  /** Whether anything but an emitter, with its checked props, may have written the metadata. */
  private hasForeignMetadata = CLUSTER_SCOPED.test(this.kind) || Object.keys(this.chart.labels).length > 0;

  constructor(
    scope: Construct,
    id: string,
    private readonly content: ApiObjectProps,
    private readonly guard?: Guard,
  ) {
    super(scope, id, content);
    const namespace = CLUSTER_SCOPED.test(this.kind) ? '' : this.metadata.namespace;
    const first = claim(this.chart, `${this.kind}/${namespace}/${this.name}`, this)?.node.scope;
    if (first) {
      const message = `gives ${this.kind} ${show(this.name)}, as ${first.node.path} does`;
      refuse(scope, ['name'], 'name-taken', message, 'set another name');
    }
    this.dependOnChartsNotTheirObjects();
    this.watchMetadata();
    joinFleet(this, () => this.forRules());
  }

  public addJsonPatch(...ops: JsonPatch[]): void {
    this.patched = true;
    fleetChanged(this);
    super.addJsonPatch(...ops);
  }

  /** Replaces top-level fields. JSON patches apply to the result, whenever they were added. */
  public update(body: object): void {
    Object.assign(this.content, body);
    fleetChanged(this);
  }

  public toJson(): any {
    const resolves = hasOwnResolvers(this);
    // Props are checked to hold no `Lazy` or token object, so only a resolver of the user's own has work to do.
    const object =
      this.patched || resolves || process.env.CDK8S_DISABLE_SORT ? super.toJson() : this.withoutResolving();
    const changed = this.patched || (resolves && holdsToken(JSON.stringify(this.content)));
    // cdk8s stamps the chart's namespace on every object.
    if (CLUSTER_SCOPED.test(this.kind)) delete object.metadata.namespace;
    validate(this, (report) => {
      const { metadata } = object;
      checkText(metadata.namespace, DNS_LABEL, ['metadata', 'namespace'], report);
      // Chart labels, `addLabel` and patches all arrive after the props were checked.
      const late = changed || resolves || this.hasForeignMetadata ? beyond(metadata, this.content.metadata) : undefined;
      if (late) checkMetadata(late, within(report, 'metadata'));
      checkWritable(
        changed ? object : { metadata: late ?? { name: this.name, namespace: metadata.namespace } },
        report,
      );
      // CRDs are measured where they are slimmed.
      if (this.kind !== 'CustomResourceDefinition') checkSize(object, report);
      if (this.kind === 'Service') checkServiceAnnotations(object, report);
      this.guard?.(object, changed, report);
    });
    return object;
  }

  /** The object as it will be written, but neither copied nor checked where that can be avoided. */
  private forRules(): KubeObject {
    if (this.patched || hasOwnResolvers(this)) return this.toJson();
    if (!this.hasForeignMetadata) return this.content as KubeObject;
    const metadata = { ...this.metadata.toJson(), ...(CLUSTER_SCOPED.test(this.kind) && { namespace: undefined }) };
    return { ...this.content, metadata };
  }

  /** What cdk8s would give, without its costly visit of each value by each resolver. */
  private withoutResolving(): any {
    const object = { apiVersion: this.apiVersion, kind: this.kind, metadata: {}, ...sortedCopy(this.content) };
    if (this.hasForeignMetadata) object.metadata = this.metadata.toJson();
    return object;
  }

  /** cdk8s has no hook for `addLabel` and its like, but they cannot be called without being looked up. */
  private watchMetadata(): void {
    const get = (metadata: object, key: PropertyKey): unknown => {
      this.hasForeignMetadata = true;
      return Reflect.get(metadata, key);
    };
    Object.assign(this, { metadata: new Proxy(this.metadata, { get }) });
  }

  /**
   * cdk8s expands a dependency between charts into one between every pair of their objects, and walks them all again
   * for each chart that it writes. Only the charts' order matters across files, so that is all we keep.
   */
  private dependOnChartsNotTheirObjects(): void {
    const add = this.node.addDependency.bind(this.node);
    let followed: Chart | undefined;
    this.node.addDependency = (...targets: IDependable[]): void => {
      for (const target of targets) {
        const { chart } = target as { chart?: Chart };
        if (chart && chart === followed) continue;
        if (chart === this.chart || !ApiObject.isApiObject(target)) add(target);
        else this.chart.node.addDependency((followed = chart!));
      }
    };
  }
}

function hasOwnResolvers(construct: IConstruct): boolean {
  return !App.of(construct).resolvers.every((resolver) => BUILT_IN_RESOLVERS.some((type) => resolver instanceof type));
}

/** A file of JSON, for the object that `scope` has as `id`. Resolvers get each token in it as a value of its own. */
export function jsonFile(scope: Construct, id: string, value: object): string {
  const textOf = (data: object): string => `${JSON.stringify(data, undefined, 2)}\n`;
  const text = textOf(value);
  if (!holdsToken(text) || !hasOwnResolvers(scope)) return text;
  return Lazy.any({ produce: () => textOf(resolve(['data'], value, scope.node.findChild(id) as ApiObject)) });
}

function checkSize(object: any, report: Report): void {
  // Measuring is slow, and no character takes more than six bytes in each of its two copies.
  if (JSON.stringify(object).length * 12 < ANNOTATION_LIMIT) return;
  const size = appliedSize(object);
  if (size > ANNOTATION_LIMIT) {
    const message = `takes ${size} bytes, and kubectl apply allows ${ANNOTATION_LIMIT}`;
    report([object.kind], 'too-large', message, 'move large text to a ConfigMap or Secret made elsewhere');
  }
}

function beyond(all: ApiObjectMetadata, own: ApiObjectMetadata = {}): ApiObjectMetadata {
  return { ...all, labels: except(all.labels, own.labels), annotations: except(all.annotations, own.annotations) };
}

function except(all: Record<string, string> = {}, known: Record<string, string> = {}): Record<string, string> {
  const rest: Record<string, string> = {};
  for (const key in all) if (all[key] !== known[key]) rest[key] = all[key];
  return rest;
}

/** Has cdk8s write a pool after its controller, whose Deployment is `deployment`; nothing if it is owned elsewhere. */
export function orderAfter(pool: ApiObject, deployment: ApiObject | undefined): void {
  if (!deployment || deployment.node.root !== pool.node.root) return;
  sharesCluster(pool, deployment.chart);
  // cdk8s writes a nested chart before its parent, so depending on the parent would be a cycle.
  if (deployment.chart !== pool.chart && pool.node.scopes.includes(deployment.chart)) return;
  pool.addDependency(deployment);
}
