/** The measured app: `teams OUTDIR TEAMS`. Each team has a chart, a namespace and a pool, in one cluster's folder. */
import { Chart } from 'cdk8s';
import {
  ClusterChart,
  ContainerMode,
  FastApp,
  GitHubAuth,
  GitHubScope,
  RunnerScaleSet,
  ScaleSetController,
} from 'cdk8s-actions-runners';

const [outdir, teams] = process.argv.slice(2);
const app = new FastApp({ outdir });
const cluster = new ClusterChart(app, 'prod');
const controller = new ScaleSetController(new Chart(cluster, 'platform'), 'Arc');

for (let index = 0; index < Number(teams); index++) {
  const name = `team-${index}`;
  new RunnerScaleSet(new Chart(cluster, name), name, {
    controller,
    namespace: name,
    github: GitHubScope.organization('acme'),
    auth: GitHubAuth.fromSecretName('github-app'),
    maxRunners: 10,
    containerMode: ContainerMode.dind(),
  });
}
app.synth();
