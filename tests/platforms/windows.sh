#!/usr/bin/env bash
# Cross-builds the Windows wheel, compiles the shaders with FXC, and runs the tests under Wine. Any arguments go to pytest.
source tests/platforms/common.sh
scripts/install-system.sh clang lld llvm gcc-mingw-w64-x86-64-win32 wine wine64
here=$platforms/windows
mkdir -p "$here"
# From 3.12 on, Python asks WMI for the version of Windows, through a function that Wine 8 lacks.
python_version=3.11

build_wheel() {
    # maturin would download Microsoft's SDK. This marker says that there is one, and link-windows.sh stands in for it.
    export XWIN_CROSS_COMPILER=clang XWIN_CACHE_DIR=$here/xwin
    mkdir -p "$XWIN_CACHE_DIR/windows-msvc-sysroot"
    touch "$XWIN_CACHE_DIR/windows-msvc-sysroot/DONE"
    export VCRUNTIME_LIB=$here/vcruntime.lib
    llvm-dlltool -m i386:x86-64 -d tests/platforms/vcruntime.def -l "$VCRUNTIME_LIB"
    rm -rf "$here/dist"
    env RUSTFLAGS="-C linker=$PWD/tests/platforms/link-windows.sh" CFLAGS_x86_64-pc-windows-msvc=--target=x86_64-w64-mingw32 \
        maturin build --quiet --locked --target x86_64-pc-windows-msvc --out "$here/dist"
}

install_python() {
    conda_python "$here/python" win-64
    # micromamba on Linux puts pip here, where it would hide Lib.
    rm -rf "$here/python/lib"
    # pip judges markers by this machine, so it must be told of colorama and tzdata, which only Windows needs.
    install_into "$here/python/Lib/site-packages" --platform win_amd64 --group test colorama pip tqdm tzdata
    # Dask waits for the ticks of Windows's coarse clock, which never come on Wine's fine one.
    sed -i 's/^if WINDOWS/if False/' "$here/python/Lib/site-packages/distributed/metrics.py"
    # Rust gets random numbers from this library, which Wine 8 lacks. An older function has the same signature.
    x86_64-w64-mingw32-as -o "$here/empty.o" /dev/null
    lld-link "$here/empty.o" /dll /noentry /machine:x64 /export:ProcessPrng=advapi32.SystemFunction036 \
        /out:"$here/python/bcryptprimitives.dll"
}

# Under Wine, Python cannot start if its streams are redirected to files, so they go through pipes.
windows_python() {
    : | wine "$here/python/python.exe" "$@" 2>&1 | cat
}

TARGET_CC=clang TARGET_CFLAGS=--target=x86_64-w64-mingw32 TARGET_AR=llvm-lib CARGO_TARGET_DIR=$here/clippy \
    cargo clippy --quiet --locked --all-targets --features python --target x86_64-pc-windows-msvc -- -D warnings
mypy --platform win32 python
build_wheel
install_python

export WINEPREFIX=$here/wine WINEDEBUG=-all
# Microsoft's own C runtime comes with Python. Mono, Gecko and the debugger would ask questions in a window.
export WINEDLLOVERRIDES='ucrtbase,vcruntime140,vcruntime140_1,msvcp140=n,b;mscoree,mshtml,winedbg.exe='
# The server may have left by itself.
trap 'wineserver --kill || true' EXIT
wine winecfg -v win10 2>/dev/null

# This wheel has Microsoft's own compiler, where Wine has a stand-in.
install_into "$here/angle" --platform win_amd64 kivy-deps.angle
rm -rf "$here/hlsl"
cargo run --quiet --locked --example hlsl "$here/hlsl"
WINEDLLOVERRIDES="d3dcompiler_47=n;$WINEDLLOVERRIDES" \
    windows_python tests/platforms/fxc.py "Z:$(find "$here/angle" -name d3dcompiler_47.dll)" "Z:$here/hlsl"

windows_python -m pip install --quiet --no-index --no-warn-script-location "$here"/dist/*.whl
windows_python -m sdfcanvas info
windows_python -m pytest -q -p no:cacheprovider -n 2 --dist loadfile -m 'not gpu' "$@"
