#!/usr/bin/env bash
# Builds one libFuzzer target with stable Rust, and runs it: run.sh TARGET [libFuzzer's options]
set -euo pipefail
cd "$(dirname "$0")"
target=$1
shift

# libfuzzer-sys compiles libFuzzer from source.
command -v "${CXX:-c++}" >/dev/null || ../scripts/install-system.sh g++
# The product's own lock file, so that the versions fuzzed are those that are shipped.
[ Cargo.lock -nt ../Cargo.lock ] || cp ../Cargo.lock .

flags="--cfg fuzzing -Cpasses=sancov-module"
for option in level=4 inline-8bit-counters pc-table trace-compares; do
    flags+=" -Cllvm-args=-sanitizer-coverage-$option"
done
# Naming the host keeps the flags from build scripts, which do not link libFuzzer.
host=$(rustc --print host-tuple)
RUSTFLAGS=$flags cargo build --release --target "$host" --target-dir target --bin "$target"

"${PYTHON:-python3}" seeds.py "$target" "corpus/$target"
mkdir -p "artifacts/$target"
options=(-timeout=10 -rss_limit_mb=2048 -print_final_stats=1 -artifact_prefix="artifacts/$target/")
case $target in
    pickle) options+=(-max_len=2048) ;;
    path) options+=(-max_len=256 -dict=path.dict) ;;
esac
exec "target/$host/release/$target" "${options[@]}" "$@" "corpus/$target"
