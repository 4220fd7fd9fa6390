# Other configurations and other hosts, each in build/hosts/NAME:
#     make hosts-deps check-hosts [HOSTS="static s390x"]

HOSTS := macos homebrew lean static s390x armhf

.PHONY: check-hosts

check-hosts: program
	+@set -e; export TOOLS='$(TOOLS)' ANYPROF_REFERENCE='$(abspath $(PROGRAM))'; \
	for host in $(HOSTS); do scripts/check-host.sh $$host; done
