PREFIX ?= /usr/local

# dpkg-shlibdeps cannot see the libraries that are loaded on first use, so they are found in the source.
LOADED_LIBRARIES = $(sort $(shell grep -rhoE --include='*.c' '"lib[a-z0-9]+\.so\.[0-9]+"' src | tr -d '"'))
LOADED_PACKAGES = $(shell dpkg -S $(LOADED_LIBRARIES:%='*/$(shell $(CC) -print-multiarch)/%') | cut -d: -f1 | sort -u | paste -sd,)

.PHONY: install package

# It installs what was built, so that `sudo make install` builds nothing as root.
install:
	@test -x $(BUILD)/penstock || $(MAKE) studio
	DESTDIR='$(DESTDIR)' cmake --install $(BUILD) --prefix '$(PREFIX)'

package: page
	@$(PACKAGES) tools/packages/package.txt
	@$(call build,$(BUILD),penstock)
	cd $(BUILD) && cpack -D CPACK_DEBIAN_PACKAGE_DEPENDS='$(LOADED_PACKAGES)'
