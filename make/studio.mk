# The studio's page. Plain `make` never needs Node: it embeds web/dist if that is there.
PAGE_SOURCES = $(shell find web/src -type f)

.PHONY: page studio lint-page clean-page

page: web/dist/studio.js

studio: page
	@$(PACKAGES)
	@$(call build,$(BUILD),penstock)
	@echo "Start it with: $(BUILD)/penstock studio FOLDER"

# Debian's npm conflicts with a Node from elsewhere, so it is installed only if there is none.
web/node_modules/.package-lock.json: web/package-lock.json
	@command -v npm >/dev/null || tools/install-packages tools/packages/node.txt
	cd web && npm ci --ignore-scripts

web/dist/studio.js: web/node_modules/.package-lock.json web/package.json $(PAGE_SOURCES)
	cd web && npm run --silent build

lint-page: web/node_modules/.package-lock.json
	cd web && npm run --silent lint

clean-page:
	rm -rf web/dist

test sanitize: page
lint: lint-page
clean: clean-page
