import { cdk8s, javascript } from 'projen';
import { configureLint } from './projenrc/lint';
import { configurePackage } from './projenrc/package';
import { configureTasks } from './projenrc/tasks';
import { configureWorkflows } from './projenrc/workflows';

/** jsii and Go need an address. This one stands in until the project has a home; see CONTRIBUTING.md. */
const REPOSITORY = 'github.com/cdk8s-actions-runners/cdk8s-actions-runners';

const project = new cdk8s.ConstructLibraryCdk8s({
  name: 'cdk8s-actions-runners',
  description: 'Self-hosted GitHub Actions runners on Kubernetes, as typed cdk8s constructs and Pulumi components',
  keywords: ['cdk8s', 'pulumi', 'kubernetes', 'github-actions', 'actions-runner-controller', 'self-hosted-runners'],
  author: 'The cdk8s-actions-runners authors',
  authorAddress: '',
  authorOrganization: true,
  repositoryUrl: `https://${REPOSITORY}.git`,
  copyrightPeriod: '2026',
  defaultReleaseBranch: 'main',

  packageManager: javascript.NodePackageManager.NPM,
  minNodeVersion: '20.0.0',
  projenrcTs: true,
  projenVersion: '0.104.9',
  github: true,
  githubOptions: { mergify: false, pullRequestLint: false },
  pullRequestTemplate: false,
  // projenrc/workflows.ts has the workflows.
  buildWorkflow: false,
  release: false,
  depsUpgrade: false,
  sampleCode: false,
  // kubectl runs the second as `kubectl actions-runners`.
  bin: { 'actions-runners': 'bin/actions-runners.js', 'kubectl-actions_runners': 'bin/actions-runners.js' },
  autoDetectBin: false,

  // The exact versions are the last that run on Node 20.
  cdk8sVersion: '2.70.106',
  constructsVersion: '10.5.0',
  jsiiVersion: '5.9.63',
  typescriptVersion: '5.9.3',
  // What the library needs. What only the command needs is in `bundled/`; see build-tools/bundle.ts.
  bundledDeps: ['cdk8s-plus-27@2.9.5', 'damerau-levenshtein@1.0.8', 'ignore@^7', 'js-yaml@^4.1.0'],
  devDeps: [
    '@actions/expressions@^0.3.61',
    // For the SARIF schema that it holds.
    '@microsoft/jest-sarif@1.0.0-beta.0',
    '@octokit/auth-app@8.3.0',
    '@octokit/core@7.0.7',
    '@octokit/plugin-retry@^8.1.1',
    '@octokit/plugin-throttling@^11.0.5',
    // A later one needs Node 22.
    '@octokit/request@10.0.14',
    '@pulumi/kubernetes@4.34.2',
    '@pulumi/pulumi@3.248.0',
    '@types/js-yaml@^4',
    '@types/node@^20',
    '@types/shell-quote@^1',
    'ajv@^8',
    'ajv-formats@^3',
    'cdk8s-cli@2.207.60',
    'commander@14.0.3',
    'esbuild@^0.28.2',
    'fast-check@^4',
    're2js@^2.12.0',
    'shell-quote@^1.12.1',
    'string-width@4.2.3',
    'tar@^7',
    'tsx@^4',
    'undici@^7',
  ],

  publishToPypi: { distName: 'cdk8s-actions-runners', module: 'cdk8s_actions_runners' },
  publishToGo: { moduleName: `${REPOSITORY}-go` },

  tsconfig: { compilerOptions: { types: ['node'], inlineSourceMap: false, inlineSources: false } },
  tsconfigDev: { compilerOptions: { types: ['node', 'jest'] } },
  prettier: true,
  prettierOptions: { settings: { printWidth: 120, singleQuote: true, trailingComma: javascript.TrailingComma.ALL } },
  eslintOptions: {
    dirs: ['src'],
    devdirs: ['test', 'build-tools', 'bench', 'examples'],
    prettier: true,
    commandOptions: { fix: false, extraArgs: ['--max-warnings=0'] },
  },
  jestOptions: {
    jestVersion: '^30',
    junitReporting: false,
    passWithNoTests: false,
    updateSnapshot: javascript.UpdateSnapshot.NEVER,
    jestConfig: {
      collectCoverage: false,
      roots: ['<rootDir>/test'],
      globalSetup: '<rootDir>/test/support/global-setup.ts',
      setupFiles: ['<rootDir>/test/support/quiet.ts'],
      testTimeout: 180_000,
      maxWorkers: 2,
    },
  },
});

project.addDevDeps('jsii-docgen@10.13.6', 'jsii-pacmak@1.143.0', 'jsii-rosetta@5.9.72');
project.addDevDeps(
  'eslint-config-prettier@^10.2.0',
  'eslint-import-resolver-typescript@^4.4.6',
  'eslint-plugin-import@^2.32.0',
  'eslint-plugin-prettier@^5.5.7',
  'jsii-diff@^1.143.0',
  'prettier@^3.10.3',
  'ts-node@^10.9.2',
);
project.jest?.addReporter(new javascript.JestReporter('<rootDir>/test/support/skipped-reporter.js'));
configurePackage(project);
configureTasks(project);
configureLint(project);
configureWorkflows(project);
project.synth();
