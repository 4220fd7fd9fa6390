# The front door. It runs autoconf and configure when they are needed, and then hands over to
# mk/build.mk, so that "make deps demo" works on a machine that cannot configure yet.
# Goals run one after another, each in parallel. Every makefile must suit macOS's GNU make 3.81.

DEPS := deps test-deps lint-deps bench-deps fuzz-deps hosts-deps package-deps

.DEFAULT_GOAL := all
.NOTPARALLEL:
.SUFFIXES:
.PHONY: $(DEPS) fixtures clean distclean FORCE

$(DEPS):
	scripts/install-packages.sh $@

fixtures:
	$(MAKE) -C fixtures

clean:
	rm -rf build anyprof anyprof-static gprof libanyprof-record.so

distclean: clean
	rm -rf config.h config.log config.mk config.status autom4te.cache configure~ config.h.in~ \
		.mypy_cache .pytest_cache
	find . -name __pycache__ -prune -exec rm -rf {} +

# Only a tarball has a MANIFEST. Its configure is ready made, and its file times mean nothing.
ifeq ($(wildcard MANIFEST),)
configure: configure.ac
	@command -v autoconf >/dev/null || { echo 'autoconf is missing. Run "make deps".' >&2; exit 1; }
	autoheader && autoconf && touch configure

config.mk: configure config.mk.in
endif

config.mk:
	if [ -x config.status ]; then ./config.status --recheck && ./config.status; else ./configure; fi

Makefile configure.ac config.mk.in FORCE: ;

%: config.mk FORCE
	@$(MAKE) --no-print-directory -f mk/build.mk $@
