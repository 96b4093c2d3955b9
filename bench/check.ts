// Times `actions-runners check` beside an empty cdk8s app. Build first, then: npx tsx bench/check.ts
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { measure, printRatio, SCRATCH } from './measure';

const CLI = join(__dirname, '..', 'bin', 'actions-runners.js');

/** A pool as people write it, with a slip in it, so that each file's lines have to be found as well. */
const values = (index: number) => `# Runners of team ${index}
githubConfigUrl: https://github.com/acme/repository-${index}
githubConfigSecret: github-app
controllerServiceAccount: { name: arc-gha-rs-controller, namespace: arc-systems }
runnerScaleSetName: team-${index}
minRunners: 1
maxRunner: 20
containerMode:
  type: dind
template:
  metadata:
    labels: { team: team-${index} }
  spec:
    nodeSelector: { kubernetes.io/arch: amd64 }
    tolerations:
      - { key: ci, operator: Exists, effect: NoSchedule }
    containers:
      - name: runner
        image: ghcr.io/actions/actions-runner:latest
        command: [/home/runner/run.sh]
        env:
          - { name: REGION, value: eu }
          - name: NPM_TOKEN
            valueFrom:
              secretKeyRef: { name: npm, key: token }
        resources:
          requests: { cpu: 2, memory: 4Gi }
          limits: { memory: 8Gi }
        volumeMounts:
          - { name: cache, mountPath: /cache }
    volumes:
      - name: cache
        persistentVolumeClaim: { claimName: cache }
`;

function folderOf(count: number): string {
  const folder = join(SCRATCH, `pools-${count}`);
  mkdirSync(folder);
  for (let index = 0; index < count; index++) writeFileSync(join(folder, `${index}.yaml`), values(index));
  return folder;
}

const emptyApp = `const { App, Chart } = require(${JSON.stringify(require.resolve('cdk8s'))});
const app = new App({ outdir: ${JSON.stringify(join(SCRATCH, 'dist'))} });
new Chart(app, 'Empty');
app.synth();`;

const results = measure(
  {
    'empty cdk8s app': [process.execPath, '-e', emptyApp],
    'check, 1 file': [process.execPath, CLI, 'check', join(folderOf(1), '0.yaml')],
    'check, 100 files': [process.execPath, CLI, 'check', folderOf(100)],
    'check, 1,000 files': [process.execPath, CLI, 'check', folderOf(1000)],
  },
  { rounds: 11, statuses: [0, 1] },
);
printRatio(results, 'check, 1 file', 'empty cdk8s app');
printRatio(results, 'check, 100 files', 'empty cdk8s app');
