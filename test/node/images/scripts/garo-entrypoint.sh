#!/bin/bash
# Stands in for the start of the image that garo's authors made.
set -e
./config.sh --unattended --replace --url "$GH_API_ENDPOINT/$GH_ORG${GH_REPO:+/$GH_REPO}" --token "$RUNNER_TOKEN"
exec ./run.sh
