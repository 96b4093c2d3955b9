#!/bin/sh
# The node may change no cgroup and lower no OOM score, so Docker's containers go without. Nor may a
# privileged one mount sysfs for writing.
for argument; do
  if [ "$previous" = --bundle ]; then
    config=$(jq 'del(.linux.cgroupsPath, .linux.resources, .process.oomScoreAdj)
      | (.mounts[] | select(.type == "sysfs") | .options) |= . - ["rw"] + ["ro"]' "$argument/config.json")
    printf %s "$config" >"$argument/config.json"
  fi
  previous=$argument
done
exec /usr/sbin/runc "$@"
