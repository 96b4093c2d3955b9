import { readdirSync, writeFileSync } from 'node:fs';
import { Declarations } from '../src/crd-gen/generate/declarations';
import { Definitions } from '../src/crd-gen/generate/inline';
import { isResource, outlineCrd } from '../src/crd-gen/generate/resource';
import { Schema } from '../src/crd-gen/schema';

const CORE = 'src/k8s/index.ts';
const groups = foldersOf('src/apis');
const constructFolders = foldersOf('src/constructs');
const api = (group: string) => `src/apis/${group}/index.ts`;
const constructs = (folder: string) => `src/constructs/${folder}/index.ts`;

const declarations = new Declarations([CORE, ...groups.map(api), ...constructFolders.map(constructs)], {
  nameOf: (name, file) => `${/src\/(k8s|apis\/[^/]+(?=\/))/.exec(file)?.[1].replace('apis/', '') ?? 'props'}.${name}`,
  opaque: (name, tags) => ({ 'x-class': name, 'x-made-by': tags.find((tag) => tag.name === 'madeBy')?.text }),
  textOr: (object) => ({ type: 'string', 'x-or-object': object }),
});

function foldersOf(parent: string): string[] {
  return readdirSync(parent, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? [entry.name] : []));
}

/** The definitions that `roots` reach, but for the core ones, which are stored once. */
function reachedFrom(roots: Schema[], keepCore = false): Definitions {
  const names = new Set<string>();
  const visit = (value: unknown) => JSON.stringify(value, (key, field) => (key === '$ref' && names.add(field), field));
  visit(roots);
  for (const name of names) visit(declarations.definitions[name]);
  const kept = [...names].filter((name) => keepCore || !name.startsWith('k8s.')).sort();
  return Object.fromEntries(kept.map((name) => [name, declarations.definitions[name]]));
}

function withoutProse(definitions: Definitions): Definitions {
  const isProse = (key: string, value: unknown) => key === 'description' && typeof value === 'string';
  return JSON.parse(JSON.stringify(definitions, (key, value) => (isProse(key, value) ? undefined : value)));
}

/** One definition a line keeps the files small and their diffs readable. */
function write(file: string, definitions: Definitions, crds?: unknown[]): void {
  const lines = [
    '{"//": "Generated from the TypeScript declarations by `npm run generate`. Do not edit.",',
    ...(crds ? ['"crds": [', crds.map((crd) => JSON.stringify(crd)).join(',\n'), '],'] : []),
    '"definitions": {',
    Object.entries(definitions)
      .map(([name, schema]) => `"${name}": ${JSON.stringify(schema)}`)
      .join(',\n'),
    '}}\n',
  ];
  writeFileSync(file, lines.join('\n'));
}

const coreTypes = declarations.interfacesOf(CORE).map((type) => type.reference());
write('src/crds/core.generated.json', reachedFrom(coreTypes, true));

for (const group of groups) {
  const resources = declarations.interfacesOf(api(group)).filter(isResource);
  const definitions = reachedFrom(resources.map((resource) => resource.reference()));
  write(`src/crds/${group}.generated.json`, definitions, resources.map(outlineCrd));
}

for (const folder of constructFolders) {
  const structs = declarations.interfacesOf(constructs(folder)).filter(({ name }) => !/^I[A-Z]/.test(name));
  const definitions = reachedFrom(structs.map((struct) => struct.reference()));
  write(`src/constructs/${folder}/props.generated.json`, withoutProse(definitions));
}
