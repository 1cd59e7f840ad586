# The reference pages, the man page and the bash completion, which `penstock help` writes from its tables.
.PHONY: reference check-reference

# $(call write_reference,FOLDER). The index links to each of the other pages.
write_reference = rm -rf $(1) && mkdir -p $(1) && \
    $(BUILD)/penstock help -format markdown >$(1)/README.md && \
    $(BUILD)/penstock help -format man >$(1)/penstock.1 && \
    $(BUILD)/penstock help -format bash >$(1)/penstock.bash && \
    for topic in $$(sed -n 's/.*](\(.*\)\.md).*/\1/p' $(1)/README.md); do \
        $(BUILD)/penstock help -format markdown $$topic >$(1)/$$topic.md || exit; \
    done

reference: all
	@$(call write_reference,docs/reference)

check-reference:
	@$(PACKAGES)
	@$(call build,$(BUILD),penstock)
	@$(call write_reference,$(BUILD)/reference)
	@diff -ru docs/reference $(BUILD)/reference || { echo 'docs/reference is stale: run "make reference"'; exit 1; }
