#!/bin/sh
# Prints, as JSON, how much of a resource is in use. It changes nothing, and runs on Linux and macOS.
set -eu

disk() {
  df -Pk . | awk 'NR == 2 { print $(NF - 3), $(NF - 3) + $(NF - 2) }'
}

memory() {
  if [ -r /proc/meminfo ]; then
    awk '/^MemTotal:/ { total = $2 } /^MemAvailable:/ { free = $2 } END { print total - free, total }' /proc/meminfo
  else
    vm_stat | awk -v page="$(sysctl -n hw.pagesize)" -v total="$(sysctl -n hw.memsize)" \
      '/^Pages (active|wired down|occupied by compressor):/ { used += $NF } END { print used * page / 1024, total / 1024 }'
  fi
}

load() {
  if [ -r /proc/loadavg ]; then cut -d ' ' -f 1 /proc/loadavg; else sysctl -n vm.loadavg | cut -d ' ' -f 2; fi
}

case "$1" in
  disk | memory) reading="$("$1") 1048576 GB" ;;
  cpu) reading="$(load) $(getconf _NPROCESSORS_ONLN) 1 cores" ;;
  *) echo "Unknown resource: $1. Use disk, memory or cpu." >&2; exit 2 ;;
esac

# The fields are: used, total, what to divide them by, and the unit.
echo "$reading" | awk 'NF != 4 || $2 <= 0 { exit 1 }
  { printf "{\"percent\": %d, \"detail\": \"%.1f of %.0f %s\"}\n", 100 * $1 / $2, $1 / $3, $2 / $3, $4 }'
