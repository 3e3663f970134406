#!/usr/bin/env bash
# Installs Debian packages if that takes no password; otherwise says how.
set -uo pipefail
dpkg -s "$@" >/dev/null 2>&1 && exit 0
as_root=(env DEBIAN_FRONTEND=noninteractive)
[ "$(id -u)" = 0 ] || as_root=(sudo -n "${as_root[@]}")
if command -v apt-get >/dev/null && "${as_root[@]}" true 2>/dev/null; then
    "${as_root[@]}" apt-get update -qq && "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@" && exit 0
fi
echo "Cannot install system packages here. On Debian or Ubuntu, run: sudo apt-get install $*" >&2
exit 1
