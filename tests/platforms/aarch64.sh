#!/usr/bin/env bash
# Cross-builds the wheel for Linux on ARM64, and runs the accuracy tests on it under qemu. Any arguments go to pytest.
source tests/platforms/common.sh
scripts/install-system.sh gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
here=$platforms/aarch64
python_version=3.12

rm -rf "$here/dist"
CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
    maturin build --quiet --locked --target aarch64-unknown-linux-gnu --out "$here/dist"

CONDA_OVERRIDE_GLIBC=2.36 conda_python "$here/python" linux-aarch64
install_into "$here/site" --platform=manylinux_2_{17..36}_aarch64 --platform=manylinux2014_aarch64 "$here"/dist/*.whl \
    affine contourpy fonttools matplotlib pandas photutils psutil pycocotools pytest pytest-xdist pyyaml resvg-py scipy shapely uharfbuzz

# Python's own children must go through qemu too.
cat >"$here/run-python" <<END
#!/bin/sh
exec qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu -0 "$here/run-python" "$here/python/bin/python" "\$@"
END
chmod +x "$here/run-python"
export PYTHONHOME=$here/python PYTHONPATH=$here/site
"$here/run-python" -m sdfcanvas info
# The files that check the vector code against geometry, and those that check what other machines have stored.
[ $# != 0 ] || set -- tests/render/test_{accuracy,antialias,cases,seamless,text,tile_borders}.py \
    tests/paint/test_{blur,compositing,picture_blur,textures}.py tests/geometry/test_distance.py \
    tests/datasets/test_datasets.py tests/stored/test_stored_{folders,folders_v2,pickles}.py
"$here/run-python" -m pytest -q -p no:cacheprovider -n 2 --dist loadfile -m 'not gpu' "$@"
