// The part of a pod's `docker` command that sends a build to the pool's BuildCache. It follows docker-command.ts's habits.

/** The name under which buildx knows the cache. */
export const BUILDER = 'build-cache';
/** What buildx stores of that builder. */
export const BUILDER_FILE = '/etc/build-cache/builder.json';

const SECONDS_TO_ANSWER = 10;

/** Like Docker itself, `docker build` ignores the builder that `docker buildx use` has selected. */
const RECOGNISE_BUILD = `_store=\${BUILDX_CONFIG:-\${DOCKER_CONFIG:-$HOME/.docker}/buildx} _build=() _selected=
case "$1 $2" in
  'build '* | 'bake '*) _build=(buildx "$@") ;;
  'image build' | 'builder build') _build=(buildx "\${@:2}") ;;
  'buildx build' | 'buildx b' | 'buildx bake')
    _build=("$@") _selected=$(sed -En 's/.*"Name":"([^"]*)".*/\\1/p' "$_store/current" 2>/dev/null) ;;
esac
if [[ $_build || $1 == buildx || $BUILDX_BUILDER == ${BUILDER} ]] && [ ! -e "$_store/instances/${BUILDER}" ]; then
  install -Dm600 ${BUILDER_FILE} "$_store/instances/${BUILDER}" 2>/dev/null
fi`;

/**
 * Sets `_reason` if the build needs something that only the pod has, and `_files` to its Dockerfiles. One that comes
 * from standard input goes to a file, so that it can be read more than once.
 */
const READ_ARGUMENTS = `read_arguments() {
  local _word _previous= _dockerfile= _defaults=()
  for _word; do
    case $_previous in -f | --file | -o | --output | --network | --build-arg) _word=$_previous=$_word ;; esac
    case $_word in
      --builder | --builder=* | -h | --help) return 1 ;;
      --network=default | --network=none) ;;
      --network=* | --allow | --allow=* | *host-gateway*) _reason="it uses \${_word%%=*}" ;;
      --build-arg=*=*) _names+=" \${_word#*=*=}" ;;
      --build-arg=*) _names+=" $(printenv -- "\${_word#*=}")" ;;
      -f=* | --file=*) _dockerfile=\${_word#*=} ;;
      -f?*) _dockerfile=\${_word#-f} ;;
      -) _input=1 ;;
      *docker-image://*) _names+=" \${_word#*//}" ;;
      *) [ ! -d "$_word" ] || _defaults+=("$_word"/[Dd]ockerfile) ;;
    esac
    _previous=$_word
  done
  if [[ $_input || $_dockerfile == - || $_dockerfile == /dev/stdin ]]; then
    _input=$(mktemp) && cat >"$_input" && exec <"$_input" && rm "$_input" && _input=/proc/$$/fd/0
  fi
  for _word in "$_input" "\${_dockerfile:-\${_defaults[@]}}"; do
    [ ! -f "$_word" ] || _names+=" $(grep -aiE '^\\W*(FROM|ARG)\\s|from=' "$_word" | sed -E 's/\\s[Aa][Ss]\\s.*//')"
  done
}`;

/**
 * The cache would look in a registry for an image that the job has made, and might find an older one. Only the last part
 * of each name is compared, since a Dockerfile often takes the rest from a variable.
 */
const FIND_REASON = `find_reason() {
  local _own _loopback='(^|[ =,])(localhost|127\\.0\\.0\\.1)(:[0-9]+)?/'
  _own=$("$_docker" images --format '{{.Repository}}' 2>/dev/null | sed 's,.*/,,')
  _own=$(sed 's/:-/ /g' <<<"$_names" | tr -cs 'a-z0-9_.-' '\\n' | grep -Fxm1 -e "\${_own:-<none>}")
  [ -z "$_own" ] || _reason="it may use the job's own image $_own"
  [[ ! "$* $_names" =~ $_loopback ]] || _reason='it names a registry on localhost'
  [[ $DOCKER_BUILDKIT != 0 || $1 == buildx ]] || _reason='DOCKER_BUILDKIT is 0'
  [[ \${_selected:-default} =~ ^(default|${BUILDER})$ ]] || _reason="the job has selected the builder $_selected"
}`;

/** A builder that answers lists its platforms, its own first. That takes the certificates too. */
const ASK_CACHE = `cache_answers() {
  _answer=$(timeout ${SECONDS_TO_ANSWER} "$_docker" buildx inspect ${BUILDER} 2>&1 </dev/null)
  [[ $_answer =~ Platforms:\\ +linux/([a-z0-9]+) ]] && _architecture=\${BASH_REMATCH[1]}
}`;

/** Docker's own builder adds no attestations to what it pushes, and some registries' clients cannot read them. */
const BUILD = `_reason= _names= _input=
if [[ $_build && -z $BUILDX_BUILDER ]] && read_arguments "$@"; then
  find_reason "$@"
  if [ -z "$_reason" ] && cache_answers; then
    case $_architecture-$HOSTTYPE in amd64-aarch64 | arm64-x86_64)
      [[ $DOCKER_DEFAULT_PLATFORM || $* == *--platform* ]] || _reason="the cache runs on $_architecture" ;;
    esac
    if [ -z "$_reason" ]; then
      (
        [ -z "$_input" ] || exec <"$_input"
        export BUILDX_BUILDER=${BUILDER} BUILDX_NO_DEFAULT_ATTESTATIONS=\${BUILDX_NO_DEFAULT_ATTESTATIONS-1}
        exec "$_docker" "\${_build[@]}"
      ) && exit
      _status=$?
      ! cache_answers || exit $_status
    fi
  fi
  if [ "$_reason" ]; then echo "Building without the build cache, since $_reason." >&2
  else
    echo '::warning::The build cache does not answer, so this build runs locally.' >&2
    grep -iE '^error|buildx' <<<"$_answer" >&2
  fi
fi`;

export const BUILD_ON_CACHE = [RECOGNISE_BUILD, READ_ARGUMENTS, FIND_REASON, ASK_CACHE, BUILD].join('\n');
