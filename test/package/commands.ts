import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quickstartObjects } from './objects';
import { attempt, run } from './shell';

const VALUES = 'githubConfigUrl: https://github.com/acme\ngithubConfigSecret: github\nrunnerScaleSetName: linux\n';

/** Runs each command of the package that a project has installed, far enough to load all of its code. */
export async function expectCommandsToStart(project: string, folder: string) {
  const command = join(project, 'node_modules', '.bin', 'actions-runners');
  quickstartObjects(join(folder, 'dist'));
  writeFileSync(join(folder, 'values.yaml'), VALUES);
  writeFileSync(join(folder, 'api.ts'), '');
  writeFileSync(join(folder, 'crds.yaml'), await run(folder, command, ['crd', 'print', 'garo']));
  const outcomeOf = async (line: string) => ({ line, ...(await attempt(folder, command, line.split(' '))) });

  const offline = ['check values.yaml', 'import values.yaml', 'plan dist --from dist', 'crd diff crds.yaml crds.yaml'];
  for (const line of [...offline, ...['check', 'slim', 'docs'].map((name) => `crd ${name} crds.yaml`)]) {
    expect(await outcomeOf(line)).toMatchObject({ line, failed: false, stdout: expect.stringMatching(/\w/) });
  }
  for (const start of [
    'status',
    'doctor',
    'plan dist',
    'apply dist',
    'delete dist',
    'roll a -n ci',
    'import --from-cluster',
  ]) {
    const line = `${start} --kubeconfig absent`;
    expect(await outcomeOf(line)).toMatchObject({ line, stderr: expect.stringMatching(/^error: .*(kubectl|absent)/m) });
  }
  // This one needs an optional package, which it names.
  expect((await outcomeOf('crd generate api.ts')).stderr).toMatch(/^error: .*typescript/i);

  // Some bundles are loaded only for some inputs.
  const bundled = join(project, 'node_modules', 'cdk8s-actions-runners', 'bundled');
  const bundles = readdirSync(bundled).filter((name) => name.endsWith('.js'));
  expect(bundles).toContain('octokit.js');
  await run(bundled, process.execPath, [...bundles.flatMap((name) => ['--require', `./${name}`]), '--eval', '']);
}
