import { cdk8s } from 'projen';

const ABOVE_COMMON = ['constructs/scale-set', 'constructs/legacy', 'constructs/garo', 'constructs/caches'];
const BELOW_CONSTRUCTS = ['k8s', 'apis', 'crd-gen', 'crds', 'manifests', 'upstream', 'fleet', 'rules'];

/** Each folder of `src` with the folders that it may import; CONTRIBUTING.md gives the reasons. */
const MAY_IMPORT: Record<string, string[]> = {
  bundled: [],
  k8s: [],
  manifests: [],
  apis: ['k8s'],
  upstream: ['k8s', 'apis'],
  'crd-gen': ['manifests'],
  crds: ['upstream', 'crd-gen'],
  fleet: ['k8s', 'apis', 'upstream', 'manifests'],
  rules: ['k8s', 'apis', 'upstream', 'manifests', 'crd-gen', 'crds', 'fleet'],
  'constructs/common': BELOW_CONSTRUCTS,
  ...Object.fromEntries(ABOVE_COMMON.map((folder) => [folder, [...BELOW_CONSTRUCTS, 'constructs/common']])),
  pulumi: ['k8s', 'apis', 'upstream', 'manifests', 'fleet', 'rules', 'constructs'],
  sources: [...BELOW_CONSTRUCTS, 'bundled'],
  check: [...BELOW_CONSTRUCTS, 'sources'],
  import: [...BELOW_CONSTRUCTS, 'sources', 'check', 'constructs', 'bundled'],
  cluster: [...BELOW_CONSTRUCTS, 'sources', 'check', 'bundled'],
  cli: [...BELOW_CONSTRUCTS, 'constructs', 'sources', 'check', 'import', 'cluster', 'bundled'],
};

export function configureLint(project: cdk8s.ConstructLibraryCdk8s): void {
  const eslint = project.eslint!;
  // Only the source belongs to a TypeScript project that the type-aware rules can use.
  eslint.addOverride({
    files: ['*.ts'],
    excludedFiles: ['src/**'],
    extends: ['plugin:@typescript-eslint/disable-type-checked'],
  });
  eslint.allowDevDeps('src/pulumi/**');
  project.prettier?.addIgnorePattern('*.generated.*');
  project.prettier?.addIgnorePattern('tsconfig.json');

  const zones = Object.entries(MAY_IMPORT).map(([folder, allowed]) => ({
    target: `./src/${folder}`,
    from: './src',
    except: [folder, ...allowed].map((name) => `./${name}`),
  }));
  eslint.addRules({
    'import/no-restricted-paths': ['error', { zones }],
    '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
  });
  eslint.addOverride({
    files: ['src/**'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  });
  eslint.addOverride({
    files: ['src/**'],
    excludedFiles: ['src/constructs/common/**'],
    rules: { 'no-restricted-imports': ['error', 'cdk8s-plus-27'] },
  });
  eslint.addOverride({
    files: ['examples/**'],
    // Examples import the package by name, as users do; it resolves once lib/ is built.
    rules: { 'import/no-extraneous-dependencies': 'off', 'import/no-unresolved': 'off' },
  });
}
