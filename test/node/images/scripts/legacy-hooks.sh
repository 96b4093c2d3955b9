#!/bin/bash
# Stands in for the legacy image's two job hooks. Each executes the files in the folder that is named after it.
set -e
shopt -s nullglob
for hook in "${0%.sh}.d"/*; do "$hook"; done
