#!/bin/sh
set -eu

# Started by hand, the daemon never exits when idle, which the health check would take for a fault.
ocb-daemon start --detach >&2
# At each start, because the home folder is a volume that may be new, or older than the image.
ocb setup >&2
exec "$@"
