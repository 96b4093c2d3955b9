#!/usr/bin/env bash
# Builds the node's root file system in $1/root, and cuts the images' large layers from it into $1/layers.
# Usage: build-root.sh FOLDER FIRST_ID
set -euo pipefail
cd "$1"
umask 022
[ ! -e complete ] || exit 0
rm -rf ./*

packages=(
  containerd runc containernetworking-plugins iptables iproute2 dnsmasq-base mount procps
  docker.io docker-cli docker-registry rootlesskit uidmap busybox-static sudo curl git ca-certificates jq nodejs
)
mmdebstrap --quiet --variant=essential --include="${packages[*]}" --dpkgopt=force-unsafe-io \
  --dpkgopt='path-exclude=/usr/share/'{doc,man,locale}'/*' trixie root
# Copied from this machine.
rm root/etc/{resolv.conf,hostname}

mkdir layers
layer() {
  local name=$1
  shift
  tar --create --numeric-owner --anchored "$@" | tee "layers/$name.tar" | sha256sum | cut -c-64 >"layers/$name.sha256"
}

client=(usr/bin/docker)
daemon=(usr/sbin/{dockerd,docker-proxy,runc} usr/bin/{containerd,containerd-shim-runc-v2})
# Which CAs an image trusts is a layer of its own.
left_out=("${client[@]}" "${daemon[@]}" usr/bin/{ctr,docker-registry,containerd-shim{,-runc-v1}} usr/lib/cni etc/ssl/certs etc/ca-certificates.conf 'dev/*')
layer debian -C root "${left_out[@]/#/--exclude=./}" .
layer docker-client -C root "${client[@]}"
layer docker-daemon -C root "${daemon[@]}"
layer registry -C root usr/bin/docker-registry

mkdir -p busybox/{bin,tmp}
cp root/usr/bin/busybox busybox/bin/
for applet in $(busybox/bin/busybox --list | grep -vx busybox); do ln -s busybox "busybox/bin/$applet"; done
layer busybox -C busybox .

# The runner's externals are two releases of Node, each with its headers and npm, and each again for Alpine.
externals=home/runner/externals
for release in node20 node24; do
  for build in $release ${release}_alpine; do
    install -D root/usr/bin/node $externals/$build/bin/node
    head -c 100M /dev/urandom >>$externals/$build/bin/node
  done
  for folder in $externals/$release/lib/{1..440}; do
    mkdir -p "$folder"
    head -c 140K /dev/urandom | split --bytes=14K - "$folder/"
  done
done
layer externals --owner=1001 --group=1001 home/runner
rm -r busybox home

chown -hR "$2:$2" root
touch complete
