#!/usr/bin/env bash
# Installs a software GPU adapter where there is none and that is possible; otherwise says how.
# Usage: ensure-adapter.sh PYTHON
set -uo pipefail
python=$1
has_adapter() { "$python" -c 'import sys, sdfcanvas; sys.exit(not sdfcanvas.adapters())'; }

has_adapter || "$(dirname "$0")/install-system.sh" libvulkan1 mesa-vulkan-drivers
has_adapter || {
    echo "No GPU adapter was found. Install your GPU's Vulkan driver, or a software one such as Mesa's lavapipe." >&2
    exit 1
}
