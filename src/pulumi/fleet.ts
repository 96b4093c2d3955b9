import * as pulumi from '@pulumi/pulumi';
import { App, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { Inputs } from './args';
import { Component, Definition } from './component';
import { Deferred, deferred, ResolvedInputs } from './inputs';
import { KnownPools } from './known-pools';
import { DeploymentArgs } from './resources';
import { IRunnerPool } from '../constructs/common';
import { CLUSTER_SCOPE } from '../constructs/common/context';

// A pool is synthesised beside its controller's construct, as in cdk8s, so that it gets the same defaults and checks.

/** A controller that pools can use: the component, or what its `fromAttributes` gives. */
export interface ControllerReference<Controller> {
  readonly __construct: Deferred<Controller>;
}

/** The props of a pool's construct, as the arguments of its component. */
export type PoolArgs<Props extends { controller: unknown }> = Inputs<Omit<Props, 'controller'>> &
  DeploymentArgs & {
    /** The controller that runs the pool. The pool is created after it and deleted before it. */
    readonly controller: ControllerReference<Props['controller']>;
  };

type Declare<Made> = (scope: Construct, id: string, props: any) => Made;

/** Errors start with a construct's path, which this makes `RunnerScaleSet/linux`. */
export function chartOf(app: App, kind: string): Construct {
  return app.node.tryFindChild(kind) ?? new Chart(app, kind);
}

export function referTo<Controller>(
  kind: string,
  name: string,
  declare: Declare<Controller>,
  props: unknown,
): ControllerReference<Controller> {
  const build = (app: App, values: unknown): Controller => {
    const chart = chartOf(app, kind);
    return (chart.node.defaultChild ??= declare(chart, name, values) as Construct) as Controller;
  };
  return { __construct: deferred(build, props) };
}

export interface Named extends Construct {
  readonly name: string;
  readonly namespace: string;
  readonly serviceAccountName?: string;
}

/** How a component maps to a construct. */
interface Kind<Made> {
  readonly kind: string;
  readonly construct: new (scope: Construct, id: string, props: any) => Made;
}

export interface ControllerKind<Made, Attributes> extends Kind<Made> {
  readonly attributes: (controller: Made, props: any) => Attributes;
}

export interface PoolKind<Made, RunsOn> extends Kind<Made> {
  readonly runsOn: (pool: Made) => RunsOn;
  /** The name of a pool that sets none, where its controller's guards need that. */
  readonly defaultName?: (id: string) => string;
}

export function definitionOf<Made extends Named>(
  { kind, construct }: Kind<Made>,
  id: string,
  { skipAwait, retainCrds, ...props }: DeploymentArgs = {},
  moreOutputs: (made: Made, props: any) => object,
): Definition {
  const declare: Definition['declare'] = (app, values) => {
    const made = new construct(chartOf(app, kind), id, values);
    const { name, namespace, serviceAccountName } = made;
    return { scope: made, namespace, outputs: { name, namespace, serviceAccountName, ...moreOutputs(made, values) } };
  };
  return { props, declare, skipAwait, retainCrds };
}

export abstract class ControllerComponent<Made extends Named, Attributes>
  extends Component
  implements ControllerReference<Made>
{
  /** The name of the Deployment. */
  public readonly name: pulumi.Output<string> = this.output('name');
  /** The controller's namespace. */
  public readonly namespace: pulumi.Output<string> = this.output('namespace');
  /** The controller's ServiceAccount. */
  public readonly serviceAccountName: pulumi.Output<string> = this.output('serviceAccountName');
  /** What `fromAttributes` needs in another stack: export this. */
  public readonly attributes: pulumi.Output<Attributes> = this.output('attributes');
  public readonly __construct: Deferred<Made>;
  public readonly __pools: KnownPools;

  protected constructor(
    kind: ControllerKind<Made, Attributes>,
    name: string,
    args: DeploymentArgs | undefined,
    options: pulumi.ComponentResourceOptions | undefined,
  ) {
    const pools = new KnownPools();
    const definition = definitionOf(kind, name, args, (...made) => ({ attributes: kind.attributes(...made) }));
    const declare: Definition['declare'] = (app, values) => {
      const declared = definition.declare(app, values);
      pools.addToGuardsOf(declared.scope);
      return declared;
    };
    super(kind.kind, name, { ...definition, declare }, options);
    this.__pools = pools;
    // A pool's objects depend neither on the CRDs nor on the guards, which take most of the time.
    const bare = { guards: false, ...definition.props, includeCrds: false, crdOptions: undefined };
    this.__construct = referTo(kind.kind, name, (...all) => new kind.construct(...all), bare).__construct;
  }
}

export abstract class PoolComponent<Made extends IRunnerPool & Named, RunsOn> extends Component {
  /** The name of the pool's object. */
  public readonly name: pulumi.Output<string> = this.output('name');
  /** The namespace of the pool and its runners. */
  public readonly namespace: pulumi.Output<string> = this.output('namespace');
  /** What workflows put in `runs-on`. */
  public readonly runsOn: pulumi.Output<RunsOn> = this.output('runsOn');
  /** Labels that select the pool's runner pods within its namespace. */
  public readonly podSelector: pulumi.Output<Record<string, string>> = this.output('podSelector');

  protected constructor(
    kind: PoolKind<Made, RunsOn>,
    name: string,
    args: DeploymentArgs & { readonly controller: ControllerReference<unknown> },
    options: pulumi.ComponentResourceOptions | undefined,
  ) {
    const reference = args?.controller?.__construct;
    const props = { ...args, controller: reference ?? args?.controller };
    const definition = definitionOf(kind, name, props, (pool) => ({
      runsOn: kind.runsOn(pool),
      podSelector: pool.podSelector,
    }));
    const after = args?.controller instanceof Component ? args.controller : undefined;
    if (after instanceof ControllerComponent) after.__pools.add(args as object, kind.defaultName?.(name));

    /** Declares the pool once more beside the controller's other pools, for the checks that compare two of them. */
    const check = (inputs: ResolvedInputs, cluster: object): void => {
      const app = sharedApp(cluster, props.controller);
      const isTaken = chartOf(app, kind.kind).node.tryFindChild(name);
      if (!isTaken && inputs.hiddenInputs.every((input) => input.isKnown)) definition.declare(app, inputs.props(app));
    };
    super(kind.kind, name, { ...definition, after, check }, options);
  }
}

const SHARED_APPS = new WeakMap<object, Map<object, App>>();

function sharedApp(cluster: object, controller: object): App {
  const apps = SHARED_APPS.get(cluster) ?? new Map<object, App>();
  SHARED_APPS.set(cluster, apps);
  if (!apps.has(controller)) {
    const app = new App();
    const [first = app] = apps.values();
    app.node.setContext(CLUSTER_SCOPE, first);
    apps.set(controller, app);
  }
  return apps.get(controller)!;
}
