import { reachingCluster, redacting } from './cluster-commands';
import { Command, InvalidArgumentError, Option } from './commander';
import { conforming } from './conforming';
import { fixForCode, isCode } from '../rules/codes';
import { DNS_LABEL, OBJECT_NAME } from '../rules/formats';
import { CHART_NAMES } from '../sources/charts/chart-names';

const FILES = 'values files, HelmReleases, Applications or manifests; folders of them; or - for standard input';

const CHECK_FORMATS = ['text', 'json', 'github', 'sarif'];

/** Each command loads its own code, so that `check` does not wait for cdk8s. */
export function addSourceCommands(program: Command): void {
  program
    .command('check')
    .description('say what Helm values and pool manifests really do, and whether workflows fit the pools')
    .argument('<FILE...>', `workflows, ${FILES}`)
    .addOption(chartOption())
    .option('--strict', 'exit with 1 on warnings too')
    .addOption(new Option('--format <FORMAT>', 'how to print the findings').choices(CHECK_FORMATS).default('text'))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .option('--ignore <RULE>', 'silence a rule; repeat it, or list several with commas', addRules)
    .action(async (files, options) => (await import('./sources/check.js')).runCheck(files, options));

  reachingCluster(program.command('import'))
    .description('turn a running fleet, or Helm values and pool manifests, into a cdk8s app')
    .argument('[FILE...]', FILES)
    .addOption(
      new Option('--from-cluster', 'read the controllers and pools that run; changes nothing').conflicts([
        'chart',
        'release',
      ]),
    )
    .addOption(chartOption())
    .option('--release <NAME>', "the Helm release, whose objects' names are kept", conforming(OBJECT_NAME))
    .option(
      '--namespace <NS>',
      'that of the release, and of manifests that name none; with --from-cluster, the one to read',
      conforming(DNS_LABEL),
    )
    .addOption(new Option('--emit <WHAT>', 'what to print').choices(['typescript', 'manifests']).default('typescript'))
    .addOption(new Option('--to <KIND>', 'convert legacy and garo pools').choices(['scale-set']))
    .option('--verbose', 'repeat a note for every place of which it is true')
    .hook('preAction', (command) => {
      const { fromCluster, kubeconfig, context } = command.opts();
      if (!fromCluster === !command.args.length) command.error('error: give either files or --from-cluster');
      if (!fromCluster && (kubeconfig || context)) {
        command.error('error: --kubeconfig and --context need --from-cluster');
      }
    })
    .action(redacting(async (files, options) => (await import('./sources/import.js')).runImport(files, options)));
}

function chartOption(): Option {
  return new Option('--chart <NAME>', 'the chart of values whose keys do not show it').choices(CHART_NAMES);
}

function addRules(list: string, earlier: string[] = []): string[] {
  const ids = list.split(',').map((id) => id.trim().toLowerCase());
  const unknown = ids.find((id) => !isCode(id));
  if (unknown !== undefined) throw new InvalidArgumentError(`No rule is called "${unknown}"; ${fixForCode(unknown)}`);
  return [...earlier, ...ids];
}
