#!/bin/sh
# Runs every drill. Arguments go to vitest, and choose files or names.
# Where it may, it first enters a network and a mount namespace of its own, so that the hosts and
# disks that the drills make can neither reach nor outlive anything.
set -e
export DRILLS=all
[ $# -gt 0 ] || set -- test/drills
set -- npx vitest run --no-file-parallelism --reporter=verbose "$@"

isolate='unshare --net --mount'
[ "$(id -u)" = 0 ] || isolate="$isolate --map-current-user --keep-caps"
if $isolate ip link set lo up 2> /dev/null; then
  DRILLS=isolated exec $isolate sh -c 'ip link set lo up && exec "$@"' sh "$@"
fi
echo "No namespaces can be made here, so the drills for hosts and the disk are skipped." >&2
exec "$@"
