/** The app of fleet.ts as a Pulumi program, with the SDK's mocks in place of the engine: `pulumi OUTDIR POOLS`. */
import * as pulumi from '@pulumi/pulumi';
import {
  ContainerMode,
  GitHubAuth,
  GitHubScope,
  RunnerScaleSet,
  ScaleSetController,
} from 'cdk8s-actions-runners/pulumi';

void pulumi.runtime
  .setMocks({ newResource: ({ name, inputs }) => ({ id: name, state: inputs }), call: ({ inputs }) => inputs })
  .then(() => {
    const controller = new ScaleSetController('arc');
    for (let index = 0; index < Number(process.argv[3]); index++) {
      new RunnerScaleSet(`pool-${index}`, {
        controller,
        namespace: 'ci',
        github: GitHubScope.organization('acme'),
        auth: GitHubAuth.fromSecretName('github-app'),
        maxRunners: 10,
        containerMode: ContainerMode.dind(),
      });
    }
  });
