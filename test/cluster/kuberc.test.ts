import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { neutralKuberc } from '../../src/cluster/client/kuberc';
import { useScratch } from '../support/paths';

const scratch = useScratch();
afterEach(() => jest.restoreAllMocks());

function neutralised(preferences: object | string) {
  const KUBERC = join(scratch(), 'kuberc');
  writeFileSync(KUBERC, typeof preferences === 'string' ? preferences : JSON.stringify(preferences));
  jest.replaceProperty(process, 'env', { ...process.env, KUBERC });
  return neutralKuberc();
}

test('only a limit on credential plugins stays in force', () => {
  const type = { apiVersion: 'kubectl.config.k8s.io/v1beta1', kind: 'Preference' };
  const defaults = [{ command: 'delete', options: [{ name: 'interactive', default: 'true' }] }];
  const limit = { credentialPluginPolicy: 'Allowlist', credentialPluginAllowlist: [{ name: 'login' }] };
  expect(neutralised({ ...type, defaults })).toBe('off');
  expect(neutralised('')).toBe('off');
  expect(JSON.parse(readFileSync(neutralised({ ...type, defaults, ...limit }), 'utf8'))).toEqual({ ...type, ...limit });
});
