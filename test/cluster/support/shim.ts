import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ControlPlane } from '../../support/control-plane';

const CHANGES = '^(apply -f|apply --server-side|create -f|patch|delete)';

/** Puts a script ahead of kubectl on the PATH. It records each call, runs the real kubectl and then `afterCall`. */
export function shimKubectl(cluster: ControlPlane, afterCall = '') {
  const folder = mkdtempSync(join(cluster.directory, 'shim-'));
  const log = join(folder, 'calls');
  const script = [
    '#!/bin/sh',
    `echo "$*" >> '${log}'`,
    `'${process.env.KUBEBUILDER_ASSETS}/kubectl' "$@"`,
    'status=$?',
    afterCall,
    'exit $status',
  ];
  writeFileSync(log, '');
  writeFileSync(join(folder, 'kubectl'), script.join('\n'), { mode: 0o755 });
  const calls = () => readFileSync(log, 'utf8').split('\n').filter(Boolean);
  return {
    env: { ...cluster.env, PATH: `${folder}:${cluster.env.PATH}`, CALLS: log },
    calls,
    changes: () => calls().filter((call) => new RegExp(CHANGES).test(call)),
  };
}

/** The environment in which the command is killed as soon as it has made its `nth` change. */
export function killedAfterChange(cluster: ControlPlane, nth: number) {
  return shimKubectl(cluster, `[ "$(grep -cE '${CHANGES}' "$CALLS")" = ${nth} ] && kill -KILL $PPID`).env;
}
