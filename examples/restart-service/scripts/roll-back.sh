#!/bin/sh
# roll-back SERVICE: restarts it on its previous release.
set -eu
cd "$SERVICES_DIR/$1"
cp previous-release release
touch restart
