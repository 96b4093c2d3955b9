#!/bin/bash
# Stands in for the legacy image's start and stop. The runner moves into the volume that it shares with Docker.

register_and_run() {
  set -e
  cp -r /home/runner/. .
  scope=${RUNNER_ORG:-${RUNNER_REPO:-enterprises/$RUNNER_ENTERPRISE}}
  [ "$RUNNER_EPHEMERAL" != true ] || single_use=--ephemeral
  ./config.sh --unattended --replace $single_use --url "${GITHUB_URL%/}/$scope" --token "$RUNNER_TOKEN" \
    --name "$RUNNER_NAME" --runnergroup "$RUNNER_GROUP" --labels "$RUNNER_LABELS" --work "$RUNNER_WORKDIR"
  [ "$DOCKER_ENABLED" != true ] || timeout 120 sh -c 'until docker ps; do sleep 1; done'
  exec env -u RUNNER_NAME -u RUNNER_REPO -u RUNNER_TOKEN ACTIONS_RUNNER_HOOK_JOB_STARTED=/etc/arc/hooks/job-started.sh \
    ACTIONS_RUNNER_HOOK_JOB_COMPLETED=/etc/arc/hooks/job-completed.sh ./run.sh
}

# Like the real one, it waits for a registration without end, even if a single-use runner has just deleted its own.
# GitHub refuses to remove a busy runner, whose job then gets a few seconds more.
stop() {
  until [ -e .runner ]; do sleep 1; done
  ./config.sh remove --token "$RUNNER_TOKEN" || timeout "${RUNNER_GRACEFUL_STOP_TIMEOUT:-15}" pidwait Runner.Listener
  listener=$(pgrep Runner.Listener) && kill "$listener"
  wait
}

sudo chown -R runner:docker /runner
cd /runner
trap stop TERM
register_and_run &
wait
# The daemon's preStop waits for this.
rm -f .runner
