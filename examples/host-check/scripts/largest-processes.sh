#!/bin/sh
# Prints the three processes that use the most memory. It changes nothing.
set -eu
processes=$(ps -A -o rss= -o comm=)
echo "$processes" | sort -rn | awk 'NR <= 3 { size = $1; sub(/^ *[0-9]+ +(.*\/)?/, ""); printf "%s (%d MB)\n", $0, size / 1024 }'
