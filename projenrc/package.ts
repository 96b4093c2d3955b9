import { cdk8s } from 'projen';

/** What the README's links lead to. `init` copies from the examples. */
const MANUAL = ['*.md', 'docs', 'examples'];

/** What running an example leaves in a clone. It may hold credentials. */
const EXAMPLE_OUTPUT = ['dist', 'node_modules', 'Pulumi.*.yaml'].map((name) => `!examples/**/${name}`);

/** What the npm package holds and how it resolves. */
export function configurePackage(project: cdk8s.ConstructLibraryCdk8s): void {
  project.package.addVersion('1.0.0');
  project.package.addField('exports', {
    '.': { types: './lib/index.d.ts', default: './lib/index.js' },
    './crd-gen': { types: './lib/crd-gen/index.d.ts', default: './lib/crd-gen/index.js' },
    './pulumi': { types: './lib/pulumi/index.d.ts', default: './lib/pulumi/index.js' },
    './schemas/*': './schemas/*',
    './package.json': './package.json',
    './.jsii': './.jsii',
  });
  // TypeScript's node10 resolution does not read `exports`.
  project.package.addField('typesVersions', {
    '*': { 'crd-gen': ['lib/crd-gen/index.d.ts'], pulumi: ['lib/pulumi/index.d.ts'] },
  });
  project.package.addField('files', [
    'bin',
    'lib',
    'bundled',
    'python/*.py',
    'schemas',
    '.jsii',
    ...MANUAL,
    ...EXAMPLE_OUTPUT,
  ]);

  // jsii refuses peers that are not jsii modules, so these are named here alone.
  project.package.addField('peerDependenciesMeta', {
    '@pulumi/kubernetes': { optional: true },
    '@pulumi/pulumi': { optional: true },
    typescript: { optional: true },
  });

  project.npmrc.addConfig('omit-lockfile-registry-resolved', 'true');
  project.addGitIgnore('/examples/*/dist/');
  project.addGitIgnore('/bundled/');
}
