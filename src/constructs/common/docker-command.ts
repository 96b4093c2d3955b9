// A `docker` command that comes before the image's own. The runner has no setting for what it gives a job's containers,
// so this is the one place to add to that.
import { BUILD_ON_CACHE } from './build-command';
import { CONFIGURE_BUILDERS } from './mirrors';
import { podFile } from './pod-file';
import { PodTemplate } from './pod-template';
import { EXTERNALS_FOLDER, EXTERNALS_MOUNT, named, WORKER_PROCESS } from '../../upstream';

/** The first folder of the usual PATH. */
const FOLDER = '/usr/local/sbin';

const VOLUME = 'docker-command';

/** For the start script, in case the image has another PATH. */
export const PUT_FIRST_ON_PATH = `[ "$(command -v docker)" = ${FOLDER}/docker ] || PATH=${FOLDER}:$PATH`;

/** Where the runner sees the daemon's copy of `externals`. */
export const COPY_MOUNT = { name: EXTERNALS_MOUNT.name, mountPath: '/mnt/dind-externals' };
/** Makes that copy, or waits for the one who is making it. */
export const COPY_NOW = `${FOLDER}/docker copy-externals`;

/** What the command adds. */
export interface DockerAdditions {
  /** Copies `externals` when a job first needs it. */
  readonly copiesExternals?: boolean;
  /** Exempts a job's services from the proxy. */
  readonly hasProxy?: boolean;
  /** Gives Docker's mirrors to buildx's builders. */
  readonly hasMirrors?: boolean;
  /** Sends builds to the pool's BuildCache. */
  readonly usesBuildCache?: boolean;
  /** Arguments for every container that the runner makes. They are not quoted. */
  readonly containerFlags?: string[];
}

// Bash keeps variables such as INPUT_NODE-VERSION, which other shells drop, and with -p it reads no file of a step's.
// The script's own variables start with an underscore, since a step's variable of the same name would be changed.
const FIND_DOCKER = `#!/bin/bash -p
_passed= _docker= _last=
IFS=: read -ra _folders <<<"$PATH:${FOLDER}:/usr/local/bin:/usr/bin"
for _folder in "\${_folders[@]}"; do
  if [ "$_folder/docker" -ef "$0" ]; then _passed=1
  elif [ "$_passed" ] && [ -x "$_folder/docker" ]; then _docker=$_folder/docker; break; fi
done`;

/** A job with containers makes their network first, so the copy runs while it pulls their images. */
const COPY_EXTERNALS = `copy_externals() (
  flock 9 2>/dev/null
  [ ! -e ${COPY_MOUNT.mountPath}/.copied ] || exit 0
  copies=()
  for each in ${EXTERNALS_FOLDER}/*; do
    [ ! -e "$each" ] || { cp -rf "$each" ${COPY_MOUNT.mountPath} & copies+=($!); }
  done
  for copy in "\${copies[@]}"; do wait $copy || exit; done
  touch ${COPY_MOUNT.mountPath}/.copied
) 9<${COPY_MOUNT.mountPath}
case $* in
  copy-externals) copy_externals; exit ;;
  'network create --label '*) copy_externals &>/dev/null & ;;
  *${EXTERNALS_FOLDER}*) copy_externals || exit ;;
esac`;

/** The job's container is made before its services are known, so each step gets their names as it starts. */
const EXEMPT_SERVICES = `  _services=/dev/shm/job-services _exempt=/dev/shm/job-no-proxy
  touch $_services $_exempt
  case $1 in
    network) : >$_services >$_exempt ;;
    create)
      _words=()
      for _word; do
        [ "$_last" != --network-alias ] || printf ,%s "$_word" >>$_services
        case $_word in no_proxy=* | NO_PROXY=*)
          [ -s $_services ] && _word+=$(<$_services) || echo "$_word" >>$_exempt ;;
        esac
        _words+=("$_word") _last=$_word
      done
      set -- "\${_words[@]}" ;;
    exec) while read -r _word; do set -- exec -e "$_word$(<$_services)" "\${@:2}"; done <$_exempt ;;
    run) export no_proxy+=$(<$_services) NO_PROXY+=$(<$_services) ;;
  esac`;

export function hasDockerCommand({ spec }: PodTemplate): boolean {
  return Boolean(named(spec?.volumes, VOLUME));
}

export function dockerCommandTemplate(additions: DockerAdditions): PodTemplate {
  const { copiesExternals, hasProxy, hasMirrors, usesBuildCache, containerFlags = [] } = additions;
  // They come first, so that a workflow's own variables win.
  const addFlags = `  case $1 in create | run) set -- "$1" ${containerFlags.join(' ')} "\${@:2}" ;; esac`;
  const forRunner = [...(hasProxy ? [EXEMPT_SERVICES] : []), ...(containerFlags.length ? [addFlags] : [])];
  const parts = [
    FIND_DOCKER,
    ...(copiesExternals ? [COPY_EXTERNALS] : []),
    ...(forRunner.length ? [`if grep -qsx ${WORKER_PROCESS} /proc/$PPID/comm; then`, ...forRunner, 'fi'] : []),
    `[ "$_docker" ] || { echo 'docker: command not found' >&2; exit 127; }`,
    ...(hasMirrors ? [CONFIGURE_BUILDERS] : []),
    ...(usesBuildCache ? [BUILD_ON_CACHE] : []),
    'exec "$_docker" "$@"\n',
  ];
  return podFile({ name: VOLUME, container: 'runner', path: `${FOLDER}/docker`, text: parts.join('\n') });
}
