import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { isMapping, readDocuments, toJson } from '../../manifests';

/**
 * The value of KUBERC under which kubectl has none of the user's defaults and aliases. A variable, because a kubectl
 * before 1.33 would refuse the flag. A limit on credential plugins is a safeguard, so a copy of it stays in force.
 */
export function neutralKuberc(): string {
  const file = process.env.KUBERC || join(homedir(), '.kube', 'kuberc');
  if (file === 'off' || !existsSync(file)) return 'off';
  const limit = Array.from(readDocuments([file]), ({ value }) => value)
    .filter(isMapping)
    .find(({ credentialPluginPolicy }) => credentialPluginPolicy);
  if (!limit) return 'off';

  const folder = mkdtempSync(join(tmpdir(), 'actions-runners-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const { apiVersion, kind, credentialPluginPolicy, credentialPluginAllowlist } = limit;
  const copy = join(folder, 'kuberc');
  writeFileSync(copy, toJson({ apiVersion, kind, credentialPluginPolicy, credentialPluginAllowlist }));
  return copy;
}
