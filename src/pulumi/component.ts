import { setImmediate } from 'node:timers/promises';
import * as pulumi from '@pulumi/pulumi';
import { ResolvedInputs, resolveInputs } from './inputs';
import { applyMarks } from './marks';
import { claimObjects } from './owners';
import { behaviourOf } from './provider';
import { DeploymentArgs, registerObjects } from './resources';
import { messageOf, redact } from './secrets';
import { Declare, traceConstructs } from './trace';

export interface Definition extends DeploymentArgs {
  /** The construct's props, with Inputs anywhere in them. */
  readonly props: object;
  /** Called several times, each time with a new app. */
  readonly declare: Declare;
  /** Finds the secret and unknown fields. The default suits only this library's constructs. */
  readonly trace?: typeof traceConstructs;
  /** A component that must be complete first, and that stays until this one is deleted. */
  readonly after?: Component;
  /** Throws if the component is valid by itself but not beside others with the same `cluster`. */
  readonly check?: (inputs: ResolvedInputs, cluster: object) => void;
}

interface Deployed {
  readonly resources: pulumi.CustomResource[];
  readonly outputs: pulumi.Inputs;
}

let lastTurn: Promise<unknown> = Promise.resolve();

/**
 * Lets one component start in each turn of the event loop. The SDK holds much memory for a resource until the engine
 * has answered, and could send nothing if all pools started at once.
 */
function nextTurn(): Promise<unknown> {
  return (lastTurn = lastTurn.then(() => setImmediate()));
}

/** A component whose children are the objects that some cdk8s constructs synthesise. */
export abstract class Component extends pulumi.ComponentResource {
  /** The resource of each Kubernetes object. */
  public readonly resources: pulumi.Output<pulumi.CustomResource[]>;
  private readonly deployed: Promise<Deployed>;
  /** Settles once every object exists. */
  readonly #created: pulumi.Output<unknown>;

  protected constructor(kind: string, name: string, definition: Definition, options?: pulumi.ComponentResourceOptions) {
    // The props stay out of the component's own state: a token given as a plain string would not be secret there.
    super(`cdk8s-actions-runners:index:${kind}`, name, {}, options);
    this.deployed = this.deploy(kind, name, definition, options?.dependsOn);
    this.resources = pulumi.output(this.deployed.then(({ resources }) => resources));
    this.#created = this.resources.apply((resources) => pulumi.all(resources.map(({ urn }) => urn)));
    // Also keeps the program from being taken as complete while the inputs resolve. A failure is left to
    // `resources`, since the SDK would reword it here.
    this.registerOutputs(
      this.deployed.then(
        ({ outputs }) => outputs,
        () => ({}),
      ),
    );
  }

  /** One of the values that the constructs expose. Whatever uses it depends on every object of the component. */
  protected output<T>(name: string): pulumi.Output<T> {
    return this.#created.apply(() =>
      this.deployed.then(({ outputs }) => pulumi.output(outputs[name])),
    ) as pulumi.Output<T>;
  }

  /** The SDK waits for this before it reads a component's children for `dependsOn`. */
  protected async initialize(): Promise<void> {
    // The base class calls this from its constructor, before `deployed` is set.
    await Promise.resolve();
    await this.deployed;
  }

  private async deploy(
    kind: string,
    name: string,
    { props, declare, trace = traceConstructs, after, check, skipAwait, retainCrds }: Definition,
    explicit: pulumi.ResourceOptions['dependsOn'],
  ): Promise<Deployed> {
    await after?.deployed;
    await nextTurn();
    let inputs: ResolvedInputs | undefined;
    try {
      for (const [prop, value] of Object.entries({ skipAwait, retainCrds })) {
        if (value !== undefined && typeof value !== 'boolean') throw new Error(`${prop} must be a plain true or false`);
      }
      inputs = await resolveInputs(props);
      const { synthesis, marks, warnings } = trace(inputs, declare);
      const marked = applyMarks(synthesis, marks);
      const provider = this.getProvider('kubernetes:core/v1:Secret');
      // The default provider has no object, and the Automation API runs many programs in one process.
      const cluster = provider ?? pulumi.runtime.getMonitor() ?? this;
      check?.(inputs, cluster);
      const shared = claimObjects(cluster, `${kind} ${name}`, marked.named);
      for (const warning of [...warnings, ...shared]) await pulumi.log.warn(warning, this);

      // Dependencies of the resources, not of their fields: Pulumi would replace a pool whose `metadata` came from
      // a resource that it replaces.
      const dependsOn = [explicit ?? [], after ?? [], inputs.outputs.map((output) => output.apply(() => []))].flat();
      const behaviour = await behaviourOf(provider);
      const resources = registerObjects(synthesis, marked, {
        name,
        parent: this,
        dependsOn,
        behaviour,
        skipAwait,
        retainCrds,
      });
      return { resources, outputs: marked.outputs };
    } catch (error) {
      // An input failed because another component did, which has said why.
      if (pulumi.ResourceError.isInstance(error)) throw error;
      const message = redact(messageOf(error), inputs?.hiddenInputs ?? []);
      // Once the program's own code has ended, Pulumi prints the stack whatever `hideStack` says.
      throw Object.assign(new pulumi.ResourceError(message, this, true), { stack: message });
    }
  }
}
