# numba ignores a cache that it cannot write to, and the root file system may be read-only.
set -eu
cache=$(dirname "$NUMBA_CACHE_DIR")
mkdir -p "$cache"
cp -R "$(dirname "$0")/cache/." "$cache"
exec cghflow "$@"
