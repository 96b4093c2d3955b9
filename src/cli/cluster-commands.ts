import { Command, InvalidArgumentError, Option } from './commander';
import { conforming } from './conforming';
import { fixForCode, isCode } from '../rules/codes';
import { DNS_LABEL } from '../rules/formats';
import { redact } from '../rules/redact';

const LABEL = conforming(DNS_LABEL);
const DEFAULT_TIMEOUT_SECONDS = 300;
const LONGEST_TIMEOUT_SECONDS = 24 * 60 * 60;
const SECONDS_IN: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600 };

export function addClusterCommands(program: Command): void {
  clusterCommand(program, 'status')
    .description("show each pool's runners, and the jobs that they run; changes nothing")
    .option('-n, --namespace <NS>', 'look only at the pools of this namespace', LABEL)
    .option('-w, --watch', 'keep showing it as it changes')
    .addOption(formatOption('text', 'json'))
    .addOption(jsonOption())
    .action(redacting(async (options) => (await import('./cluster/status.js')).status(options)));

  clusterCommand(program, 'plan')
    .description('say what applying the manifests would do to pools and jobs; exits 1 if apply would refuse')
    .argument('<DIR>', 'the output of cdk8s synth')
    .addOption(
      new Option('--from <OLD_DIR>', 'compare with an earlier output, and not with the cluster').conflicts([
        'kubeconfig',
        'context',
        'name',
        'pool',
      ]),
    )
    .option('--name <NAME>', "the name that apply is given, if the folder's objects do not show it", LABEL)
    .option('--adopt', 'plan as for apply --adopt')
    .option('--pool <NAME>', 'plan as for apply --pool')
    .addOption(allowOption())
    .addOption(formatOption('text', 'markdown', 'json'))
    .action(redacting(async (directory, options) => (await import('./cluster/plan.js')).plan(directory, options)));

  clusterCommand(program, 'apply')
    .description('apply synthesised manifests in a safe order: CRDs, controllers, pools')
    .argument('<DIR>', 'the output of cdk8s synth')
    .option('--dry-run', 'show the plan and the steps, and check everything, but change nothing')
    .option('--adopt', "take over objects of the same name that are someone else's")
    .addOption(allowOption())
    .addOption(new Option('--pool <NAME>', 'apply only this pool, and what belongs to it alone').conflicts('prune'))
    .option('--wait', "end when every pool can take a job, or else with doctor's findings")
    .option('--name <NAME>', 'record what is applied under this name, for --prune', LABEL)
    .option('--prune', 'delete what was applied under the name and is no longer in the manifests')
    .option('-y, --yes', 'prune without asking')
    .hook('preAction', (command) => {
      if (command.opts().prune && !command.opts().name) command.error('error: --prune needs --name');
    })
    .action(redacting(async (directory, options) => (await import('./cluster/apply.js')).apply(directory, options)));

  clusterCommand(program, 'doctor')
    .description('show controllers and pools, and find out why there are no runners; changes nothing')
    .option('-n, --namespace <NS>', 'look only at the pools of this namespace, and their controllers', LABEL)
    .addOption(formatOption('text', 'json'))
    .addOption(jsonOption())
    .option('--github', "also ask GitHub about each pool's credentials, runner group, scale set and runner release")
    .action(redacting(async (options) => (await import('./cluster/doctor.js')).doctor(options)));

  clusterCommand(program, 'roll')
    .description("replace a pool's idle runners, and a scale set's listener; running jobs finish")
    .argument('<POOL>', "the pool's name; KIND/NAME if it is ambiguous")
    .requiredOption('-n, --namespace <NS>', "the pool's namespace", LABEL)
    .option('--dry-run', 'show what would be replaced')
    .option('--github-api-url <URL>', "for a garo pool: GitHub's REST API, if not the one that the operator uses")
    .action(redacting(async (pool, options) => (await import('./cluster/roll.js')).rollPool(pool, options)));

  clusterCommand(program, 'delete')
    .description('delete what the manifests hold, pools first; keeps CRDs and namespaces')
    .argument('<DIR>', 'the output of cdk8s synth')
    .option('--dry-run', 'show the plan, but delete nothing')
    .option('-y, --yes', 'do not ask')
    .addOption(allowOption())
    .option('--pool <NAME>', 'delete only this pool, and what belongs to it alone; NAMESPACE/NAME if it is ambiguous')
    .action(redacting(async (directory, options) => (await import('./cluster/delete.js')).remove(directory, options)));
}

function formatOption(...formats: string[]): Option {
  return new Option('--format <FORMAT>', 'how to print the result').choices(formats).default('text');
}

function jsonOption(): Option {
  return new Option('--json', 'the same as --format json').implies({ format: 'json' });
}

function allowOption(): Option {
  return new Option('--allow <CODE>', 'accept the findings of this code; may be repeated').argParser(
    (code, earlier: string[] | undefined) => {
      if (!isCode(code)) throw new InvalidArgumentError(`No finding has this code; ${fixForCode(code)}`);
      return [...(earlier ?? []), code];
    },
  );
}

/** An error may quote a manifest, the cluster or GitHub. */
export function redacting(action: (...args: any[]) => Promise<void>): typeof action {
  return (...args) => action(...args).catch((error: Error) => Promise.reject(new Error(redact(error.message))));
}

function clusterCommand(program: Command, name: string): Command {
  return reachingCluster(program.command(name)).option(
    '--verbose',
    'cut no list short, and no table to fit the terminal',
  );
}

export function reachingCluster(command: Command): Command {
  return command
    .option('--kubeconfig <FILE>', 'the kubeconfig to use, instead of KUBECONFIG')
    .option('--context <NAME>', 'the kubeconfig context to use')
    .option('--timeout <TIME>', 'the limit of each wait, such as 90s or 10m', seconds, DEFAULT_TIMEOUT_SECONDS);
}

function seconds(text: string): number {
  const [, amount, unit] = /^(\d+)([smh]?)$/.exec(text) ?? [];
  const value = Number(amount) * SECONDS_IN[unit];
  if (value > 0 && value <= LONGEST_TIMEOUT_SECONDS) return value;
  throw new InvalidArgumentError('Give a time between 1s and 24h, such as 90s or 10m.');
}
