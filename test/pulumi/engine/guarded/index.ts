/* eslint-disable import/no-extraneous-dependencies, import/no-unresolved -- imports the package as users do */
import * as pulumi from '@pulumi/pulumi';
import * as runners from 'cdk8s-actions-runners/pulumi';

const config = new pulumi.Config();
const { serverUrl, ca, pools, platform } = config.requireObject<any>('fleet');

const controller = new runners.ScaleSetController('arc', { includeCrds: false, ...platform });
for (const [name, args] of Object.entries<object>(pools)) {
  new runners.RunnerScaleSet(name, {
    controller,
    namespace: 'ci',
    github: runners.GitHubScope.organization('acme', { serverUrl }),
    auth: runners.GitHubAuth.token(config.requireSecret('token')),
    caCertificate: runners.CaCertificate.fromPem(ca),
    image: name,
    minRunners: 1,
    ...args,
  });
}
