#!/bin/sh
# restart SERVICE OPTION REPLICAS: only restart_and_scale changes the number of replicas.
set -eu
cd "$SERVICES_DIR/$1"
if [ "$2" = restart_and_scale ]; then echo "$3" >replicas; fi
touch restart
