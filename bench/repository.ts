import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SCRATCH } from './measure';

const release = (team: string, index: number): string => `# Runners of ${team}
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: ${team} }
spec:
  chart: { spec: { chart: gha-runner-scale-set, version: 0.14.2 } }
  values:
    githubConfigUrl: https://github.com/acme/${team}
    githubConfigSecret: github-app
    controllerServiceAccount: { name: arc-gha-rs-controller, namespace: arc-systems }
    containerMode: { type: ${index % 2 ? 'kubernetes-novolume' : 'dind'} }
    template:
      spec:
        tolerations: [{ key: ci, operator: Exists, effect: NoSchedule }]
        containers:
          - name: runner
            image: ghcr.io/actions/actions-runner:latest
            command: [/home/runner/run.sh]
            env:
              - { name: TEAM, value: ${team} }
              - { name: NPM_TOKEN, valueFrom: { secretKeyRef: { name: npm, key: token } } }
            resources: { requests: { cpu: ${1 + (index % 8)}, memory: 4Gi } }
`;

const workflow = (team: string): string => `on: push
jobs:
  test:
    strategy: { matrix: { node: [20, 22, 24], fast: [true, false] } }
    runs-on: \${{ matrix.fast && '${team}' || 'ubuntu-latest' }}
    container: node:\${{ matrix.node }}
    steps: [{ uses: actions/checkout@v4 }, { run: npm test }]
`;

const overlay = (teams: string[]): string => `resources: [${teams.map((team) => `../teams/${team}`)}]
patches:
  - target: { kind: HelmRelease }
    patch: '[{ op: add, path: /spec/values/maxRunners, value: 20 }]'
`;

/** Writes a Flux repository in which each team has a kustomization, a pool and a workflow, and gives its folder. */
export function repositoryOf(size: number): string {
  const teams = Array.from({ length: size }, (_, index) => `team-${index}`);
  const files = teams.flatMap((team, index) => [
    [`teams/${team}/kustomization.yaml`, `namespace: ${team}\nresources: [release.yaml]\n`],
    [`teams/${team}/release.yaml`, release(team, index)],
    [`.github/workflows/${team}.yml`, workflow(team)],
  ]);
  const folder = join(SCRATCH, `repository-${size}`);
  for (const [name, text] of [...files, ['prod/kustomization.yaml', overlay(teams)]]) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}
