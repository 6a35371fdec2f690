#!/bin/sh
# diagnose SERVICE: prints the release that it runs, and the last error in its log.
set -eu
cd "$SERVICES_DIR/$1"
error=$(grep '^error: ' log | tail -n 1)
echo "It runs release $(cat release). ${error:+Its log says: }${error:-Its log has no error.}"
