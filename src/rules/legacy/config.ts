import { hasDockerSidecar } from './objects';
import * as legacy from '../../apis/legacy';
import { hasRunnerVolume } from '../../fleet/pods/legacy';
import { checkStorage } from '../claim-rules';
import { checkExactlyOne, checkText, HTTP_URL, OBJECT_NAME } from '../formats';
import { checkRunnerLabels } from '../github';
import { Report, show, within } from '../problem';

export const NO_SIDECAR = 'has no effect, because this pool has no Docker sidecar';

const SCOPES = ['enterprise', 'organization', 'repository'];

/** Checks the settings that Runners, RunnerDeployments and RunnerSets share. */
export function checkConfig(config: legacy.RunnerConfig, report: Report, warn: Report): void {
  checkExactlyOne(config, SCOPES, report);
  if (config.group && config.repository) {
    const fix = 'remove it, or register with the organization';
    warn(['group'], 'runner-group', `(${show(config.group)}) cannot hold a repository's runners`, fix);
  }
  checkRunnerLabels(config.labels, ['labels'], report);
  if (config.workDir && !config.workDir.startsWith('/') && (hasDockerSidecar(config) || config.containerMode)) {
    const message = `(${show(config.workDir)}) cannot be shared with job containers`;
    report(['workDir'], 'invalid', message, 'use an absolute path');
  }
  const credentials = ['githubAPICredentialsFrom', 'secretRef', 'name'];
  checkText(config.githubAPICredentialsFrom?.secretRef?.name, OBJECT_NAME, credentials, report);
  checkDocker(config, report, warn);
  checkMode(config, report, warn);
}

function checkDocker(config: legacy.RunnerConfig, report: Report, warn: Report): void {
  checkText(config.dockerRegistryMirror || undefined, HTTP_URL, ['dockerRegistryMirror'], report);
  if (hasDockerSidecar(config)) {
    if (hasRunnerVolume(config)) return;
    const message = '(0) removes the volume that the runner shares with its Docker sidecar';
    report(['volumeSizeLimit'], 'conflict', message, 'use a size above zero');
    return;
  }
  const isKubernetes = config.containerMode === 'kubernetes';
  const hasDaemon = config.dockerdWithinRunnerContainer && !isKubernetes;
  const ignored: (keyof legacy.RunnerConfig)[] = ['dockerVarRunVolumeSizeLimit'];
  if (!hasDaemon) ignored.push('dockerMTU', 'dockerRegistryMirror');
  if (isKubernetes) ignored.push('dockerEnabled', 'dockerdWithinRunnerContainer');
  for (const name of ignored.filter((setting) => config[setting])) warn([name], 'no-effect', NO_SIDECAR, 'remove it');
}

function checkMode(
  { containerMode, workVolumeClaimTemplate: claim }: legacy.RunnerConfig,
  report: Report,
  warn: Report,
): void {
  const path = ['workVolumeClaimTemplate'];
  if (containerMode !== 'kubernetes') {
    if (containerMode) {
      report(['containerMode'], 'not-an-option', `(${show(containerMode)}) is ignored`, 'use kubernetes, or remove it');
    } else if (claim) {
      warn(path, 'no-effect', 'has no effect outside container mode kubernetes', 'remove it');
    }
  } else if (!claim) {
    report(path, 'required', 'is needed in container mode kubernetes', 'give a storage class, access modes and a size');
  } else {
    if (!claim.accessModes.length || claim.accessModes.some((mode) => !/^ReadWrite(Once|Many)$/.test(mode))) {
      const message = `(${show(claim.accessModes.join(', '))}) are refused by the controller`;
      report([...path, 'accessModes'], 'not-an-option', message, 'use ReadWriteOnce or ReadWriteMany');
    }
    checkText(claim.storageClassName || undefined, OBJECT_NAME, [...path, 'storageClassName'], report);
    checkStorage(claim.resources, within(report, ...path));
  }
}
