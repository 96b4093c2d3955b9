import { mergeTemplates } from './merge';
import { podFile } from './pod-file';
import { PodTemplate } from './pod-template';
import { PoolSettings } from './pool-settings';
import * as k8s from '../../k8s';
import { Report } from '../../rules/problem';

const HOOKS = [
  { prop: 'jobStartedHook', event: 'job-started', variable: 'ACTIONS_RUNNER_HOOK_JOB_STARTED' },
  { prop: 'jobCompletedHook', event: 'job-completed', variable: 'ACTIONS_RUNNER_HOOK_JOB_COMPLETED' },
] as const;

/** A pod's annotations may hold 256 KiB in all. */
const LARGEST_HOOK = 64 * 1024;

/**
 * Gives the runner its hooks. The legacy images point the variables at scripts of their own, which execute every file
 * in these folders; so the hooks go there, and start with a line that runs them as the runner would.
 */
export function jobHooksTemplate(settings: PoolSettings): PodTemplate | undefined {
  const parts = HOOKS.filter(({ prop }) => settings[prop]).flatMap(({ prop, event, variable }) => {
    const script = settings[prop]!.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
    const [path, ownPath] = [`/etc/arc/hooks/${event}.d/pool.sh`, `/etc/arc/hooks/pool-${event}`];
    const program = programIn(script);
    const text = `#!/bin/bash -e\n${program ? `exec ${ownPath} "$@"\n` : script}`;
    return [
      podFile({ name: `${event}-hook`, container: 'runner', path, text }),
      program ? podFile({ name: `${event}-program`, container: 'runner', path: ownPath, text: program }) : undefined,
      { spec: { containers: [{ name: 'runner', env: [{ name: variable, value: path }] }] } },
    ];
  });
  return parts.length ? mergeTemplates(...parts) : undefined;
}

/** A script that has a `#!` line, as a file to execute. A shell is made to stop at the first command that fails. */
function programIn(script: string): string | undefined {
  // An indented template literal starts with white space, and the kernel reads only a first line.
  const text = script.trimStart();
  return text.startsWith('#!') ? text.replace(/^#!.*[/ ](ba|da)?sh( .*)?\n/, '$&set -e\n') : undefined;
}

/** `runner` is that container as the user has described it. */
export function checkJobHooks(settings: PoolSettings, runner: k8s.Container, isWindows: boolean, report: Report): void {
  for (const { prop, variable } of HOOKS.filter((hook) => settings[hook.prop])) {
    if (isWindows) report([prop], 'unsupported', 'needs Linux', "set it to '' for this pool");
    if (Buffer.byteLength(settings[prop]!) > LARGEST_HOOK) {
      report([prop], 'too-long', 'is larger than 64 KiB', 'put the script in the image, and call it from here');
    }
    if (runner.env?.some(({ name }) => name === variable)) {
      report([prop], 'conflict', `would not run while the runner sets ${variable}`, 'keep one of the two');
    }
  }
}
