// Times one fleet in each language. It needs Python 3 and Go. Build first, then: npx tsx bench/languages.ts [ROUNDS]
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { compiled, OUT } from './compile';
import { measure, SCRATCH } from './measure';
import { buildBindings } from '../test/bindings/build';
import { run } from '../test/package/shell';

async function main(rounds: number): Promise<void> {
  const go = join(SCRATCH, 'examples', 'go');
  cpSync(join(__dirname, 'apps', 'fleet.go'), join(go, 'fleet', 'main.go'));
  await buildBindings(SCRATCH);
  await run(go, 'go', ['build', '-mod=mod', '-o', join(SCRATCH, 'fleet'), './fleet']);

  const apps = {
    TypeScript: compiled('fleet'),
    Python: [join(SCRATCH, 'venv', 'bin', 'python'), join(__dirname, 'apps', 'fleet.py'), OUT],
    Go: [join(SCRATCH, 'fleet'), OUT],
    Pulumi: compiled('pulumi'),
  };
  const commands = Object.entries(apps).flatMap(([language, app]) =>
    ['3', '300'].map((pools): [string, string[]] => [`${language}, ${pools} pools`, [...app, pools, '0']]),
  );
  measure(Object.fromEntries(commands), { rounds });
}

void main(Number(process.argv[2] ?? 3));
