#!/bin/sh
# Stands in for the entry point of docker:dind. STAND_IN_DELAY plays a daemon that is slow to start.
set -e
sleep "${STAND_IN_DELAY:-0}"

certify() {
  folder=$DOCKER_TLS_CERTDIR/$1
  shift
  mkdir -p "$folder"
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -quiet -subj "/CN=${folder##*/}" \
    -keyout "$folder/key.pem" -out "$folder/cert.pem" "$@"
  chmod 644 "$folder/key.pem"
  cp "$DOCKER_TLS_CERTDIR/ca/cert.pem" "$folder/ca.pem"
}

# Debian's Docker 26 idles for a second after it starts containerd. Later releases, as in the real image, do not.
start_containerd() {
  state=/var/run/docker/containerd
  containerd_socket=$state/containerd.sock
  rm -f "$containerd_socket"
  containerd --config=/etc/containerd/docker.toml --root=/var/lib/docker/containerd --state="$state/daemon" \
    --address="$containerd_socket" &
  until [ -S "$containerd_socket" ]; do sleep 0.01; done
}

# Given only flags, it listens on TCP as well.
case ${1:--} in -*)
  if [ -n "$DOCKER_TLS_CERTDIR" ]; then
    ca=$DOCKER_TLS_CERTDIR/ca server=$DOCKER_TLS_CERTDIR/server
    certify ca
    certify server -CA "$ca/cert.pem" -CAkey "$ca/key.pem" -addext subjectAltName=DNS:localhost
    certify client -CA "$ca/cert.pem" -CAkey "$ca/key.pem"
    set -- --host=tcp://0.0.0.0:2376 --tlsverify --tlscacert="$server/ca.pem" --tlscert="$server/cert.pem" \
      --tlskey="$server/key.pem" "$@"
  else
    set -- --host=tcp://0.0.0.0:2375 "$@"
  fi
  set -- dockerd --host=unix:///var/run/docker.sock "$@"
  ;;
esac

if [ "$1" = dockerd ]; then
  if [ "$(id -u)" != 0 ]; then
    if ! grep -q "^$(id -un):" /etc/subuid; then
      echo 'Any user but root means rootless mode, which needs the rootless image.' >&2
      exit 1
    fi
    # The real image lets anyone write to /run/user, and makes a network with /dev/net/tun, which the node lacks.
    export XDG_RUNTIME_DIR="/tmp/run-$(id -u)"
    mkdir -p "$XDG_RUNTIME_DIR" "$HOME/.local/share/docker"
    # That network has a resolv.conf of its own, with no search path.
    set -- rootlesskit --net=host --copy-up=/etc --copy-up=/run \
      sh -ec 'servers=$(grep ^nameserver /etc/resolv.conf); rm /etc/resolv.conf; echo "$servers" >/etc/resolv.conf; exec "$@"' \
      sh $DOCKERD_ROOTLESS_ROOTLESSKIT_FLAGS "$@" --bridge=none --iptables=false --ip-forward=false
  else
    start_containerd
    set -- "$@" --containerd="$containerd_socket"
  fi
  set -- docker-init -- "$@"
fi
exec "$@"
