import { versionFault } from '../../../src/cluster/github/inquiry';

const inDays = (days: number) => new Date(Date.now() + days * 86_400_000).toISOString();

test.each([
  [200, { runtime_deprecates_at: null, registration_deprecates_at: null }, true, undefined],
  [200, { runtime_deprecates_at: inDays(15) }, true, undefined],
  [200, { runtime_deprecates_at: inDays(13) }, true, 'runner-expiring'],
  [200, { runtime_deprecates_at: inDays(-1) }, true, 'runner-too-old'],
  [200, { runtime_deprecates_at: inDays(-1) }, false, undefined],
  [200, { runtime_deprecates_at: null, registration_deprecates_at: inDays(-1) }, false, 'runner-too-old'],
  [404, {}, true, 'github-unchecked'],
])("GitHub's answer on a runner's release (%#)", async (status, data, keepsVersion, code) => {
  const github = jest.fn().mockResolvedValue({ status, data });
  const registration = { organization: 'acme', repositories: [], runnerVersion: '2.338.1', keepsVersion };
  expect((await versionFault(github as any, registration))?.code).toBe(code);
  expect(github).toHaveBeenCalledWith('GET', '/orgs/acme/actions/runners/deprecations/2.338.1', [403, 404]);
});
