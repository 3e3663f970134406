# What the scripts beside this one share. They run from the repository's root, through platforms.mk, and set
# python_version.
set -euo pipefail

platforms=$PWD/target/platforms
export PATH=$platforms/rust/bin:$PWD/.venv/bin:$PATH
export CARGO_TARGET_DIR=$platforms/cargo

# Usage: conda_python FOLDER CONDA_PLATFORM
conda_python() {
    [ -d "$1/conda-meta" ] ||
        micromamba create --quiet --yes --prefix "$1" --platform "$2" --channel conda-forge python=$python_version
}

# Replaces a folder's packages with wheels of another platform. Usage: install_into FOLDER PIP_ARGUMENTS...
install_into() {
    rm -rf "$1"
    pip install --quiet --no-compile --no-warn-conflicts --only-binary :all: --python-version $python_version --target "$@"
}
