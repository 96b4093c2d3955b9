import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { apiBreaksSince, judgeChangelog } from './breaks';
import { ALL_RELEASES, buildRelease, makeProject, RELEASED, tool } from './release';
import { listFiles } from '../../src/manifests';
import { objectsIn } from '../package/objects';
import { run } from '../package/shell';
import { ROOT, useScratch } from '../support/paths';

const scratch = useScratch();
const CHANGELOG = readFileSync(join(ROOT, 'CHANGELOG.md'), 'utf8');
/** Each release's checkout, and its own programs on the release and on today's library. */
const built: Record<string, { checkout: string; projects: string[] }> = {};

beforeAll(async () => {
  for (const commit of ALL_RELEASES) {
    const checkout = scratch();
    await buildRelease(commit, checkout);
    const projects = [checkout, ROOT].map((library) => {
      const project = scratch();
      makeProject(project, checkout, library);
      return project;
    });
    built[commit] = { checkout, projects };
  }
}, 900_000);

function lost([before, after]: string[][]) {
  expect(before).not.toEqual([]);
  const kept = new Set(after);
  return before.filter((fact) => !kept.has(fact));
}

async function exportsIn(project: string) {
  const names = ['', '/pulumi', '/crd-gen'].map(async (entry) => {
    const print = `Object.keys(require('cdk8s-actions-runners${entry}')).join()`;
    const printed = await run(project, process.execPath, ['--print', print]);
    return printed
      .trim()
      .split(',')
      .map((name) => `export:.${entry}:${name}`);
  });
  return (await Promise.all(names)).flat();
}

/** Each command with its arguments, and each of its flags with whether it takes a value. */
async function usageOf(checkout: string, command: string[] = []): Promise<string[]> {
  const help = await run(checkout, process.execPath, ['bin/actions-runners.js', ...command, '--help']);
  const [own, ...groups] = help.split(/^(?!Options|Arguments)[A-Z][\w ]*:$/m);
  const required = /^Usage:.*/.exec(own)![0].match(/</g) ?? [];
  const usage = [0, 1, 2].slice(required.length).map((count) => `${command.join(' ')} needs at most ${count}`);
  for (const [, short, long, value = ''] of own.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)( <)?/gm)) {
    usage.push(...[short, long].filter(Boolean).map((flag) => `${command.join(' ')} ${flag}${value}`));
  }
  for (const [, name] of groups.join('').matchAll(/^ {2}(?!help\b)(\w+)/gm)) {
    usage.push(...(await usageOf(checkout, [...command, name])));
  }
  return usage;
}

function fieldsOf(schema: any, path: string): string[] {
  const { properties = {}, items, additionalProperties: values } = schema;
  const children = Object.entries({ ...properties, ...(items && { '[]': items }), ...(values && { '*': values }) });
  return [path, ...children.flatMap(([name, child]) => fieldsOf(child, `${path}.${name}`))];
}

/** What a cluster holds of an object and cannot change: its name, selector, role and a CRD's fields. */
function storedFactsOf({ apiVersion, kind, metadata, spec, roleRef }: any): string[] {
  const name = [apiVersion, kind, metadata.namespace, metadata.name].join(' ');
  const versions = kind === 'CustomResourceDefinition' ? spec.versions : [];
  return [
    `${name} ${JSON.stringify({ selector: spec?.selector, roleRef })}`,
    ...versions.flatMap((version) => fieldsOf(version.schema.openAPIV3Schema, `${name} ${version.name}`)),
  ];
}

describe(`compared with ${RELEASED}`, () => {
  test('the changelog lists each break in the API, the exports, the commands and their flags', async () => {
    const { checkout, projects } = built[RELEASED];
    const usages = await Promise.all([checkout, ROOT].map((one) => usageOf(one)));
    const breaks = [
      ...(await apiBreaksSince(checkout)),
      ...lost(await Promise.all(projects.map(exportsIn))),
      ...lost(usages).map((usage) => `command:${usage.trim()}`),
    ];
    expect(judgeChangelog(CHANGELOG, breaks)).toEqual([]);
  });

  test('a method that it had and today lacks would fail that test', async () => {
    const [{ checkout }, doctored] = [built[RELEASED], scratch()];
    const assembly = JSON.parse(readFileSync(join(checkout, '.jsii'), 'utf8'));
    assembly.types['cdk8s-actions-runners.FastApp'].methods.push({ name: 'gone' });
    writeFileSync(join(doctored, '.jsii'), JSON.stringify(assembly));
    cpSync(join(checkout, 'package.json'), join(doctored, 'package.json'));
    symlinkSync(join(ROOT, 'node_modules'), join(doctored, 'node_modules'));
    expect(judgeChangelog(CHANGELOG, await apiBreaksSince(doctored))).toContainEqual(
      expect.stringContaining('<!-- breaks: removed:cdk8s-actions-runners.FastApp.gone -->'),
    );
  });
});

// No line in the changelog excuses these.
describe.each(ALL_RELEASES)('what %s stored', (commit) => {
  test('its examples give the same object names, selectors and CRD fields', async () => {
    const { checkout, projects } = built[commit];
    const folder = join(checkout, 'examples');
    const examples = readdirSync(folder).filter((name) => existsSync(join(folder, name, 'main.ts')));
    expect(examples).toContain('quickstart');
    for (const example of examples) {
      const synthesise = async (project: string) => {
        await run(join(project, example), tool('tsx'), ['main.ts']);
        const files = listFiles([join(project, example, 'dist')]);
        return files.flatMap(objectsIn).flatMap(storedFactsOf);
      };
      expect({ example, lost: lost(await Promise.all(projects.map(synthesise))) }).toEqual({ example, lost: [] });
    }
  }, 600_000);

  test('its Pulumi programs give the same URNs', async () => {
    const { checkout, projects } = built[commit];
    const families = join(checkout, 'test', 'pulumi', 'families.ts');
    const printed = await Promise.all(
      projects.map((project) => run(project, tool('tsx'), ['print-urns.ts', families])),
    );
    const urns = printed.map((lines) => lines.split('\n'));
    expect(urns[0].filter((urn) => urn.includes('$kubernetes:')).length).toBeGreaterThan(50);
    expect(lost(urns)).toEqual([]);
  });
});
