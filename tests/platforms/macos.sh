#!/usr/bin/env bash
# Lints the code for both macOS targets. Linking or running it would need Apple's SDK.
source tests/platforms/common.sh
scripts/install-system.sh clang llvm

# These assemble the one file of a dependency, psm, that is not Rust.
export TARGET_CC=clang TARGET_AR=llvm-ar
for target in aarch64-apple-darwin x86_64-apple-darwin; do
    cargo clippy --quiet --locked --all-targets --features python --target $target -- -D warnings
    echo "clippy passed for $target"
done
mypy --platform darwin python
