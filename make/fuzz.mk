# `make fuzz SECONDS=60 ONLY=calc` shortens it. A failing input is left in $(BUILD)/fuzz.
SECONDS ?= 600

.PHONY: fuzz
fuzz:
	@$(PACKAGES) tools/packages/fuzz.txt
	@$(call build,$(BUILD)/fuzz,fuzz,-DCMAKE_C_COMPILER=clang -DPENSTOCK_FLAGS='$(ADDRESS_FLAGS) -fsanitize=fuzzer-no-link')
	python3 tests/fuzz/run.py --build $(BUILD)/fuzz --seconds $(SECONDS) $(ONLY)
