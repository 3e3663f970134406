# Cross-builds for other platforms, and tests them under emulation. It needs Debian on x86-64, and micromamba.
# docs/platforms.md says what this shows and what it cannot.

PLATFORMS := $(CURDIR)/target/platforms
# conda-forge has the standard library of this version for all these targets.
CROSS_RUST := 1.94.0
CROSS_TARGETS := x86_64-pc-windows-msvc aarch64-unknown-linux-gnu aarch64-apple-darwin x86_64-apple-darwin

.PHONY: test-platforms test-macos test-aarch64 test-windows

test-platforms: test-macos test-aarch64 test-windows

test-macos test-aarch64 test-windows: test-%: .venv/has-build .venv/has-test $(PLATFORMS)/rust/bin/cargo
	tests/platforms/$*.sh $(TESTS)

$(PLATFORMS)/rust/bin/cargo:
	micromamba create --quiet --yes --prefix $(PLATFORMS)/rust --channel conda-forge \
		rust=$(CROSS_RUST) $(addprefix rust-std-,$(CROSS_TARGETS))
