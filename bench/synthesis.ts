/**
 * Compares synthesis with bare cdk8s writing the same objects and, given the folder of upstream's charts, with Helm
 * (`helm`, or the program in `HELM`). Needs a built lib/ and GNU time.
 *
 *     npm run bench -- [FOLDER_OF_CHARTS] [ROUNDS]
 */
import { execFileSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Yaml } from 'cdk8s';
import { compiled, OUT } from './compile';
import { measure, printRatio, SCRATCH } from './measure';

const [charts, rounds = '5'] = process.argv.slice(2);
const [fleet, teams, bare] = ['fleet', 'teams', 'bare'].map(compiled);

/** Bare cdk8s writing what the app with these arguments writes. */
function floorOf(...args: string[]): string[] {
  execFileSync(fleet[0], [...fleet.slice(1), ...args]);
  const file = join(SCRATCH, `objects-${args.join('-')}.json`);
  writeFileSync(file, JSON.stringify(Yaml.load(join(OUT, 'main.k8s.yaml'))));
  return [...bare, file];
}

function helmCommands(folder: string): Record<string, string[]> {
  const helm = process.env.HELM ?? 'helm';
  const chart = join(folder, 'gha-runner-scale-set');
  const values = {
    githubConfigUrl: 'https://github.com/acme',
    githubConfigSecret: 'github-app',
    controllerServiceAccount: { namespace: 'arc', name: 'arc' },
    maxRunners: 10,
    containerMode: { type: 'dind' },
  };
  const valuesFile = join(SCRATCH, 'values.yaml');
  Yaml.save(valuesFile, [values]);

  const umbrella = join(SCRATCH, 'umbrella');
  const names = Array.from({ length: 100 }, (_, index) => `pool-${index}`);
  cpSync(chart, join(umbrella, 'charts', 'gha-runner-scale-set'), { recursive: true });
  const dependencies = names.map((alias) => ({ name: 'gha-runner-scale-set', version: '*', alias }));
  Yaml.save(join(umbrella, 'Chart.yaml'), [{ apiVersion: 'v2', name: 'umbrella', version: '1.0.0', dependencies }]);
  const perPool = names.map((name) => [name, { ...structuredClone(values), runnerScaleSetName: name }]);
  Yaml.save(join(umbrella, 'values.yaml'), [Object.fromEntries(perPool)]);

  const eachRelease = 'for i in $(seq 100); do "$0" template "pool-$i" "$1" -n ci -f "$2" || exit; done';
  return {
    '100 Helm releases': ['sh', '-c', eachRelease, helm, chart, valuesFile],
    'Helm umbrella chart': [helm, 'template', 'fleet', umbrella, '-n', 'ci'],
  };
}

const results = measure(
  {
    controller: [...fleet, '0', '0'],
    'bare controller': floorOf('0', '0'),
    '100 pools': [...fleet, '100'],
    // In a folder of its own, or it would spend its time on deleting the other apps' files.
    '100 pools with FastApp': ['env', 'FAST=1', ...fleet.slice(0, -1), `${OUT}-fast`, '100'],
    'bare 100 pools': floorOf('100'),
    ...(charts && helmCommands(charts)),
    '1,000 pools': [...fleet, '1000'],
    '1,000 pools and their controller in one chart': [...fleet, '1000', '0'],
    'the same across 50 charts': [...fleet, '1000', '50'],
    '30 teams': [...teams, '30'],
    '300 teams': [...teams, '300'],
    '3,000 teams': [...teams, '3000'],
  },
  { rounds: Number(rounds) },
);

console.log('\nRatios of CPU time');
printRatio(results, 'controller', 'bare controller');
printRatio(results, '100 pools', 'bare 100 pools');
printRatio(results, '100 Helm releases', '100 pools');
printRatio(results, '100 pools', 'Helm umbrella chart');
printRatio(results, '100 pools with FastApp', 'Helm umbrella chart');
printRatio(results, '1,000 pools', '100 pools');
printRatio(results, 'the same across 50 charts', '1,000 pools and their controller in one chart');
printRatio(results, '300 teams', '30 teams');
printRatio(results, '3,000 teams', '300 teams');
