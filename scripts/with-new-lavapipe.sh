#!/usr/bin/env bash
# Runs a command. On Linux without a hardware GPU, it runs on conda-forge's lavapipe if micromamba is there to install
# that: our shaders take a fifth of the time that they take on Debian 12's.
# Usage: with-new-lavapipe.sh VENV COMMAND...
set -euo pipefail
venv=$1
shift
only_software() { "$venv/bin/python" -c 'import sys, sdfcanvas; sys.exit(not all(a.software for a in sdfcanvas.adapters()))'; }

if [ "$(uname)" = Linux ] && [ -z "${VK_DRIVER_FILES:-}" ] && command -v micromamba >/dev/null && only_software; then
    driver=$venv/mesa/share/vulkan/icd.d/lvp_icd.$(uname -m).json
    [ -f "$driver" ] || micromamba create --quiet --yes --prefix "$venv/mesa" --channel conda-forge 'mesa-lavapipe>=26'
    export VK_DRIVER_FILES=$driver
fi
exec "$@"
