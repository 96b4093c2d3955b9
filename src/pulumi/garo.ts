import * as pulumi from '@pulumi/pulumi';
import { DeepInput, Inputs } from './args';
import { ControllerComponent, ControllerKind, ControllerReference, PoolArgs, PoolComponent, referTo } from './fleet';
import { DeploymentArgs } from './resources';
import * as constructs from '../constructs/garo';
import { poolNameFromId } from '../constructs/garo/names';

export interface GaroOperatorArgs extends Inputs<constructs.GaroOperatorProps>, DeploymentArgs {}
export interface GaroRunnerPoolArgs extends PoolArgs<constructs.GaroRunnerPoolProps> {}

const OPERATOR: ControllerKind<constructs.GaroOperator, constructs.GaroOperatorAttributes> = {
  kind: 'GaroOperator',
  construct: constructs.GaroOperator,
  attributes: ({ namespace, watchNamespaces, serverUrl, hasApp, imageRegistry }) => ({
    namespace,
    watchNamespaces: watchNamespaces.length ? watchNamespaces : undefined,
    serverUrl,
    hasApp,
    imageRegistry,
  }),
};

/** The garo operator (`garo.tietoevry.com`), with its CRD. */
export class GaroOperator extends ControllerComponent<constructs.GaroOperator, constructs.GaroOperatorAttributes> {
  /** Refers to an operator that another stack or a Helm release installs. It creates nothing. */
  public static fromAttributes(
    attributes: DeepInput<constructs.GaroOperatorAttributes>,
  ): ControllerReference<constructs.IGaroOperator> {
    return referTo(OPERATOR.kind, 'attributes', constructs.GaroOperator.fromAttributes, attributes);
  }

  constructor(name: string, args?: GaroOperatorArgs, options?: pulumi.ComponentResourceOptions) {
    super(OPERATOR, name, args, options);
  }
}

/** A pool of long-lived runners for the garo operator, which adds one whenever all are busy. */
export class GaroRunnerPool extends PoolComponent<constructs.GaroRunnerPool, string[]> {
  constructor(name: string, args: GaroRunnerPoolArgs, options?: pulumi.ComponentResourceOptions) {
    const kind = 'GaroRunnerPool';
    super(
      { kind, construct: constructs.GaroRunnerPool, runsOn: (pool) => pool.runsOnLabels, defaultName: poolNameFromId },
      name,
      args,
      options,
    );
  }
}
