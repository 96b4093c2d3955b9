#!/usr/bin/env bash
# The node's PID 1. It starts in the new root folder. When it ends, so does every process of the node.
set -Eeuo pipefail
trap 'exit 77' ERR
. node/addresses.env

mount --rbind "$PWD" "$PWD"
cd "$PWD"
mount -t proc proc proc
# Privileged pods need it writable.
mount -t sysfs sysfs sys
mount -t tmpfs -o mode=755 tmpfs run
mount -t tmpfs -o mode=755 tmpfs dev
mount -t tmpfs -o mode=755 tmpfs sys/fs/cgroup
# The kubelet only reads these. They belong to the machine's root, so nothing in here can change them.
grep -E '^\S+ /sys/fs/cgroup\S* cgroup2? ' /proc/mounts | while read -r _ folder type options _; do
  mkdir -p ".$folder"
  mount -t "$type" -o "$options" cgroup ".$folder"
done
for device in null zero full random urandom tty; do
  touch dev/$device
  mount --bind /dev/$device dev/$device
done
mkdir dev/pts dev/shm run/old-root
mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
ln -s pts/ptmx /proc/self/fd dev/
pivot_root . run/old-root
cd /node
hash -r
umount --lazy /run/old-root
mount --make-rshared /

# The kubelet wants a default route. Both ends of this link are in here, so the route leads nowhere.
hostname node
ip link set lo up
ip address add "$API_SERVER_ADDRESS/32" dev lo
ip route add local "$GITHUB_NETWORK.0/24" dev lo
ip link add eth0 type veth peer name nowhere
ip address add "$NODE_ADDRESS/24" dev eth0
ip link set nowhere up
ip link set eth0 up
ip route add default dev eth0
trap - ERR

bash services.sh >services.log 2>&1 &
read -r _ || true
