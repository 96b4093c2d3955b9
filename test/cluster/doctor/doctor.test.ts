import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CONTROLLER_ROUNDS } from './controller-faults';
import { Fault } from './faults';
import { CANARY, POOL_FAULTS } from './pool-faults';
import { RUNNER_FAULTS } from './runner-faults';
import * as kinds from '../../../src/fleet/kinds';
import { conditionOf, reference } from '../../../src/fleet/objects';
import { CODE_GROUPS } from '../../../src/rules/codes';
import { eventually, useControlPlane } from '../../support/control-plane';
import { describeWith } from '../../support/needs';
import { ROOT, useScratch } from '../../support/paths';
import { Api } from '../support/api';
import { APP_KEY } from '../support/certificates';
import { createAll, helmScaleSet, installControllers, namespaceWithAccount, upstreamCrds } from '../support/helm-fleet';
import { autoscaler, garoPod, garoPool, runnerDeployment, secret } from '../support/objects';
import { cli, findingsOf, paste } from '../support/run';
import { shimKubectl } from '../support/shim';

const scratch = useScratch();

/** A folder with the files that the printed commands read. */
function credentialFiles() {
  const folder = scratch();
  const values = {
    token: 'ghp_a',
    github_token: 'ghp_a',
    github_app_id: '1',
    github_app_installation_id: '2',
    github_app_private_key: APP_KEY,
  };
  for (const [name, value] of Object.entries(values)) writeFileSync(join(folder, name), value);
  return folder;
}

test('a test causes each finding of a running fleet', () => {
  const caused = [POOL_FAULTS, RUNNER_FAULTS, ...CONTROLLER_ROUNDS]
    .flat()
    .flatMap(({ shows }) => shows.map(([code]) => code));
  const others = [
    'cluster/doctor/github',
    'cluster/github/versions',
    'cluster/external-secrets',
    'e2e/doctor',
    'e2e/day-two',
    'guards/scale-set',
  ]
    .map((name) => readFileSync(join(ROOT, 'test', `${name}.test.ts`), 'utf8'))
    .join();
  const codes = Object.keys({ ...CODE_GROUPS['A running fleet'], ...CODE_GROUPS['What GitHub answers'] });
  const uncaused = codes.filter((code) => !caused.includes(code) && !others.includes(code));
  // The test of a team's Role, below, causes this one.
  expect(uncaused).toEqual(['cannot-see']);
});

describeWith(['cluster', 'shared'], 'doctor, on controllers that Helm installed', () => {
  const cluster = useControlPlane();
  const api = new Api(cluster);

  test('an empty cluster is said to be empty', async () => {
    expect(await cli(cluster.env, ['doctor'])).toMatchObject({
      status: 0,
      stdout: 'No findings, but there are no pools and no controllers.\n',
    });
  });

  test('CRDs alone are a finding', async () => {
    await createAll(api, ['scale-set', 'summerwind', 'garo', 'cert-manager'].flatMap(upstreamCrds));
    await cluster.waitForCrds();
    const { status, stdout } = await cli(cluster.env, ['doctor']);
    expect(status).toBe(1);
    expect(stdout).toMatch(/^\[no-controller\] the scale-set CRDs\n {2}Cause: .*\n {2}Fix: +Add a ScaleSetController/);
    expect(stdout).toContain('3 findings.');
  });

  test('a healthy fleet has its tables and no findings, and is only read', async () => {
    await installControllers(api);
    const [garo] = await createAll(api, [
      ...namespaceWithAccount('ci'),
      ...helmScaleSet('healthy', 'ci'),
      runnerDeployment('healthy', 'ci'),
      autoscaler('healthy', 'ci', { name: 'healthy' }),
      secret('github', 'ci', { token: CANARY }),
      garoPool('healthy', 'ci'),
    ]).then((created) => created.reverse());
    await api.setStatus(await api.create(garoPod(garo, 'healthy-pod', 'new')), { phase: 'Running' });

    const { env, calls } = shimKubectl(cluster);
    const { status, stdout } = await cli(env, ['doctor']);
    expect(stdout.split('\n').map((line) => line.replace(/ +/g, ' '))).toEqual([
      'CONTROLLER NAMESPACE NAME VERSION READY WATCHES',
      'legacy actions-runner-system arc-actions-runner-controller 0.27.6 1/1 all namespaces',
      'scale-set arc-systems arc-gha-rs-controller 0.14.2 1/1 all namespaces',
      'garo garo-system garo-github-actions-runner-operator 0.11.1 1/1 all namespaces',
      '',
      'POOL NAMESPACE NAME GITHUB MIN MAX RUNNING CONTROLLER RUNS-ON LABELS GROUP',
      'AutoscalingRunnerSet ci healthy github.example.com/example-org - - 0/0 arc-systems/arc-gha-rs-controller ci-healthy - -',
      'RunnerDeployment ci healthy acme 1 4 0/0 actions-runner-system/arc-actions-runner-controller self-hosted - -',
      'GithubActionRunner ci healthy acme 1 5 1/1 garo-system/garo-github-actions-runner-operator self-hosted - -',
      '',
      'No findings.',
      '',
    ]);
    expect(status).toBe(0);
    expect(calls().filter((call) => !call.startsWith('get '))).toEqual([]);
    callsForFewPools = calls().length;
  });
  let callsForFewPools = 0;

  describe('faults', () => {
    const rounds = [POOL_FAULTS, RUNNER_FAULTS, ...CONTROLLER_ROUNDS];
    /** What doctor found in each round, by when the previous round was mended, and at the end. */
    const seen: Awaited<ReturnType<typeof findingsOf>>[] = [];
    const calls: number[] = [];
    const match = (round: number, [code, subject, cause]: Fault['shows'][0]) =>
      seen[round].filter(
        (found) => found.code === code && found.subject.includes(subject) && found.cause.includes(cause),
      );

    for (const [round, faults] of [...rounds, []].entries()) {
      beforeAll(async () => {
        for (const fault of faults) await fault.cause(api);
        const shim = shimKubectl(cluster);
        seen.push(await findingsOf(shim.env));
        calls.push(shim.calls().length);
        const printed = faults.flatMap(({ mend, shows }) => (mend ? [] : (match(round, shows[0])[0]?.commands ?? [])));
        await paste(cluster.env, [...new Set(printed)], credentialFiles());
        for (const { mend } of faults) await mend?.(api);
        await eventually('the CRDs', async () =>
          (await api.list(kinds.CRD)).every((crd) => conditionOf(crd, 'Established')?.status === 'True'),
        );
      });
    }

    test.each(rounds.flatMap((faults, round) => faults.map((fault) => ({ ...fault, round }))))(
      '$name is named, and clears once it is fixed',
      ({ shows, round }) => {
        for (const shown of shows) {
          expect([match(round, shown), match(round + 1, shown)]).toEqual([[expect.anything()], []]);
        }
      },
    );

    test('nothing else is reported, and no credential is printed', () => {
      const expected = rounds.flatMap((faults, round) =>
        faults.flatMap(({ shows }) => shows.flatMap((shown) => match(round, shown))),
      );
      expect(seen.flat().filter((finding) => !expected.includes(finding))).toEqual([]);
      expect(JSON.stringify(seen)).not.toMatch(new RegExp(`${CANARY}|${btoa(CANARY).slice(0, 12)}`));
    });

    test('the number of kubectl calls does not grow with the pools', async () => {
      expect((await api.list(kinds.SCALE_SET, 'ci')).length).toBeGreaterThan(15);
      // One more, for the ConfigMaps of the namespace: the first pools used none.
      expect(calls.at(-1)).toBe(callsForFewPools + 1);
    });
  });

  test('--namespace leaves other namespaces out, and fixes keep the chosen cluster', async () => {
    await createAll(
      api,
      ['ci', 'team'].map((namespace) => autoscaler('adrift', namespace, { name: 'gone' })),
    );
    const findings = await findingsOf(
      { ...cluster.env, KUBECONFIG: join(scratch(), 'absent') },
      '-n',
      'team',
      '--kubeconfig',
      cluster.kubeconfig,
      '--context',
      'test',
    );
    expect(findings.map(({ commands }) => commands)).toEqual([
      [
        `kubectl --kubeconfig=${cluster.kubeconfig} --context=test delete horizontalrunnerautoscaler.actions.summerwind.dev adrift -n team`,
      ],
    ]);
  });

  test('with too few rights it says what it could not see, and still reports what it could', async () => {
    const account = reference(kinds.SERVICE_ACCOUNT, 'default', 'team');
    const apiGroups = ['actions.github.com', 'actions.summerwind.dev', 'garo.tietoevry.com', 'apps'];
    await createAll(api, [
      { ...reference(kinds.ROLE, 'reader', 'team'), rules: [{ apiGroups, resources: ['*'], verbs: ['list'] }] },
      {
        ...reference(kinds.ROLE_BINDING, 'reader', 'team'),
        roleRef: { kind: 'Role', name: 'reader' },
        subjects: [{ kind: 'ServiceAccount', name: 'default' }],
      },
    ]);
    const env = {
      ...cluster.env,
      KUBECONFIG: cluster.kubeconfigFor((await api.post(account, 'token', { spec: {} })).status.token),
    };

    const inTeam = await findingsOf(env, '-n', 'team');
    expect(inTeam.map(({ code }) => code)).toEqual(['cannot-see', 'cannot-see', 'missing-reference']);
    expect(inTeam[0]).toMatchObject({
      subject: 'the cluster as a whole',
      cause: expect.stringContaining('deployments.apps'),
    });
    expect(inTeam[1]).toMatchObject({ subject: 'namespace team', cause: expect.stringContaining('secrets') });

    const { status, stdout } = await cli(env, ['doctor']);
    expect(status).toBe(1);
    expect(stdout).toMatch(/autoscalingrunnersets.actions.github.com[^]*--namespace[^]*There may be more/);
  });
});
