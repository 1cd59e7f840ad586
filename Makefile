# A thin front to CMake. Plain `make` only builds; the other targets first install the packages that they need.
BUILD ?= build
PACKAGES = tools/install-packages tools/packages/build/*.txt
C_FILES = $(shell find src tests -name '*.[ch]')
JOBS = $(shell nproc)

# $(call build,FOLDER,TARGETS,OPTIONS)
build = { test -f $(1)/build.ninja || cmake -S . -B $(1) -G Ninja $(3); } && ninja -C $(1) $(2)

.PHONY: all demo test lint format sanitize neon bench clean

all:
	@$(call build,$(BUILD),penstock)

demo:
	@$(PACKAGES) tools/packages/demo.txt
	@$(call build,$(BUILD),penstock)
	$(BUILD)/penstock run examples/registry/blocks.int -define out=$(abspath $(BUILD))/blocks.csv
	@head $(BUILD)/blocks.csv

# `make test ONLY=lookup` runs the tests whose names hold that word.
test:
	@$(PACKAGES) tools/packages/test/*.txt
	@$(call build,$(BUILD),all)
	@python3 tests/run.py --build $(BUILD) $(ONLY)

lint: check-reference
	@$(PACKAGES) tools/packages/ci/*.txt
	@$(call build,$(BUILD)/strict,all,-DPENSTOCK_WERROR=ON)
	@clang-format --dry-run -Werror $(C_FILES)
	@printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -P $(JOBS) -n 8 clang-tidy -p $(BUILD)/strict --quiet 2>$(BUILD)/tidy.log
	tools/check-layers.py
	flake8
	mypy

format:
	@clang-format -i $(C_FILES)

ADDRESS_FLAGS = -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
sanitize: neon
	@$(PACKAGES) tools/packages/test/*.txt
	@$(call build,$(BUILD)/address,all,-DPENSTOCK_FLAGS='$(ADDRESS_FLAGS)')
	python3 tests/run.py --build $(BUILD)/address --sanitizer address $(ONLY)
	@$(call build,$(BUILD)/thread,all,-DPENSTOCK_FLAGS='-O1 -fsanitize=thread')
	python3 tests/run.py --build $(BUILD)/thread --sanitizer thread $(ONLY)

neon:
	@tools/install-packages tools/packages/ci/*.txt
	@mkdir -p $(BUILD)
	aarch64-linux-gnu-gcc -std=c17 -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -static -Isrc -o $(BUILD)/scan_test_arm \
	    tests/unit/scan_test.c src/format/scan*.c src/base/machine.c src/base/error.c src/base/str.c
	qemu-aarch64 $(BUILD)/scan_test_arm neon

bench:
	@$(PACKAGES) tools/packages/test/*.txt
	@$(call build,$(BUILD),penstock)
	@python3 bench/run.py --build $(BUILD) $(ONLY)

clean:
	rm -rf $(BUILD)

-include $(wildcard make/*.mk)
