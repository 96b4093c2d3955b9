import { cdk8s, github } from 'projen';

const { READ } = github.workflows.JobPermission;

const SET_UP: github.workflows.JobStep[] = [
  // `npm run compat` builds earlier releases from the history.
  { uses: 'actions/checkout@v5', with: { 'fetch-depth': 0, 'persist-credentials': false } },
  { uses: 'actions/setup-node@v5', with: { 'node-version': '20' } },
  { uses: 'actions/setup-python@v6', with: { 'python-version': '3.11' } },
  { uses: 'actions/setup-go@v6', with: { 'go-version': 'stable', cache: false } },
];

/** Each registry with the secret that switches it on, and the variable in which publib expects that. */
const REGISTRIES = [
  { name: 'npm', task: 'package:js', command: 'publib-npm', secret: 'NPM_TOKEN', variable: 'NPM_TOKEN' },
  { name: 'pypi', task: 'package:python', command: 'publib-pypi', secret: 'PYPI_TOKEN', variable: 'TWINE_PASSWORD' },
  { name: 'go', task: 'package:go', command: 'publib-golang', secret: 'GO_GITHUB_TOKEN', variable: 'GITHUB_TOKEN' },
];

const PUBLISHER = {
  TWINE_USERNAME: '__token__',
  GIT_USER_NAME: '${{ github.actor }}',
  GIT_USER_EMAIL: '${{ github.actor_id }}+${{ github.actor }}@users.noreply.github.com',
};

export function configureWorkflows(project: cdk8s.ConstructLibraryCdk8s): void {
  const job = { runsOn: ['ubuntu-latest'], permissions: { contents: READ }, timeoutMinutes: 45 };

  const build = project.github!.addWorkflow('build');
  build.on({ push: { branches: ['main'] }, pullRequest: {}, workflowCall: {} });
  build.addJob('build', {
    ...job,
    steps: [
      ...SET_UP,
      { uses: 'mamba-org/setup-micromamba@v2' },
      // The real node needs root.
      { run: 'sudo --preserve-env env "PATH=$PATH" .ci/run' },
    ],
  });

  const release = project.github!.addWorkflow('release');
  release.on({ push: { tags: ['v*'] } });
  release.addJob('build', { uses: './.github/workflows/build.yml', permissions: job.permissions });
  for (const { name, task, command, secret, variable } of REGISTRIES) {
    release.addJob(name, {
      ...job,
      needs: ['build'],
      env: { HAS_SECRET: `\${{ secrets.${secret} != '' }}` },
      steps: [
        ...SET_UP,
        { name: 'The tag is the version', run: 'test "$GITHUB_REF_NAME" = "v$(jq -r .version package.json)"' },
        { run: `npm ci && npm run ${task}` },
        {
          name: `Publish, if ${secret} is set`,
          if: "env.HAS_SECRET == 'true'",
          run: `npx --yes --package publib@0.2 ${command}`,
          env: { ...PUBLISHER, [variable]: `\${{ secrets.${secret} }}` },
        },
      ],
    });
  }
}
