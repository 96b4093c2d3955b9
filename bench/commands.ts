// Times each command that needs no cluster, on a small and a large input. Build first, then:
// npx tsx bench/commands.ts FOLDER_OF_CRDS [ROUNDS]
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compiled, OUT, ROOT } from './compile';
import { measure, SCRATCH } from './measure';
import { repositoryOf } from './repository';

const [manyCrds, rounds = '3'] = process.argv.slice(2);
if (!manyCrds) throw new Error('usage: tsx bench/commands.ts FOLDER_OF_CRDS [ROUNDS]');
const CLI = [process.execPath, join(ROOT, 'bin', 'actions-runners.js')];

const printed = ([program, ...args]: string[]): string => execFileSync(program, args, { encoding: 'utf8' });

function folderOf(name: string, file: string, text: string): string {
  const folder = join(SCRATCH, name);
  mkdirSync(folder);
  writeFileSync(join(folder, file), text);
  return folder;
}

const kindOf = (index: number): string => `/** @crd example.com/v1 */
export interface Kind${index} { spec: { /** @integer */ size: number; tier: 'a' | 'b'; pod: k8s.PodSpec } }`;

function commandsFor(pools: number, crds: string): [string, string[]][] {
  printed([...compiled('fleet'), `${pools}`, '0']);
  const manifests = readFileSync(join(OUT, 'main.k8s.yaml'), 'utf8');
  const before = folderOf(`before-${pools}`, 'main.yaml', manifests);
  const after = folderOf(`after-${pools}`, 'main.yaml', manifests.replaceAll('runner:latest', 'runner:next'));
  const kinds = Array.from({ length: Math.ceil(pools / 10) }, (_, index) => kindOf(index));
  const api = folderOf(
    `api-${pools}`,
    'api.ts',
    ["import type { k8s } from 'cdk8s-actions-runners';", ...kinds].join('\n'),
  );
  const repository = repositoryOf(pools);
  return Object.entries({
    check: ['check', repository],
    import: ['import', repository],
    'plan --from': ['plan', after, '--from', before],
    'crd check': ['crd', 'check', crds],
    'crd slim': ['crd', 'slim', crds],
    'crd diff': ['crd', 'diff', crds, crds],
    'crd docs': ['crd', 'docs', crds],
    'crd generate': ['crd', 'generate', join(api, 'api.ts')],
  }).map(([name, args]) => [`${name}, ${pools}`, [...CLI, ...args]]);
}

const oneCrd = folderOf('crd', 'garo.yaml', printed([...CLI, 'crd', 'print', 'garo']));
measure(
  {
    ...Object.fromEntries([...commandsFor(3, oneCrd), ...commandsFor(300, manyCrds)]),
    'crd print, garo': [...CLI, 'crd', 'print', 'garo'],
    'crd print, legacy': [...CLI, 'crd', 'print', 'legacy'],
    init: ['sh', '-c', '"$@" init "$(mktemp -d -p "$0")"', SCRATCH, ...CLI],
  },
  // The CRD commands exit 1 when a CRD is too large.
  { rounds: Number(rounds), statuses: [0, 1] },
);
