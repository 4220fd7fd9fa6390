# Tests and linters.

PYTEST ?= pytest
PYTEST_FLAGS ?= -n auto
UNIT_SOURCES := $(wildcard tests/unit/test_*.c)
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# Tools that only conda-forge has; scripts/install-packages.sh puts them here.
TOOLS ?= $(HOME)/.cache/anyprof/tools

.PHONY: units check check-units check-command check-sanitized lint lint-c lint-scripts format
.SECONDARY: $(UNIT_TESTS:=.o)

check: check-units check-command

units: $(UNIT_TESTS)

check-units: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

check-command: program
	ANYPROF=$(abspath $(PROGRAM)) PATH="$$PATH:$(TOOLS)/bin" $(PYTEST) $(PYTEST_FLAGS)

# Firefox and axe-core judge only the page's scripts and styles, which every build has alike.
check-sanitized check-hosts: export PYTEST_ADDOPTS += -k 'not Firefox and not html_access'

check-sanitized:
	$(MAKE) -f mk/build.mk BUILD=build/sanitized EXTRA_FLAGS="-O1 $(SANITIZE)" check

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(ARCHIVE)
	$(LINK) -o $@ $^ -lcmocka $(LIBS)

-include $(UNIT_TESTS:=.d)

find_sources = $(shell find $(1) -name node_modules -prune -o \( $(2) \) -print 2>/dev/null)
C_FILES = $(call find_sources,src formats tests fixtures examples bench,-name '*.[ch]' -o -name '*.cc')
TIDY_FILES = $(call find_sources,src formats tests/unit tests/fuzz,-name '*.c')
PYTHON_FILES = $(call find_sources,tests fixtures scripts bench,-name '*.py')
SHELL_FILES = .ci/run $(call find_sources,scripts fixtures tests bench completion,-name '*.sh' -o -name '*.bash')

lint: lint-c lint-scripts

lint-c:
	@clang-format --dry-run -Werror $(C_FILES)
	$(MAKE) -f mk/build.mk BUILD=build/strict EXTRA_FLAGS=-Werror program tidy

# One stamp a file, so that make -j shares the work and a second run repeats less.
.PHONY: tidy
tidy: $(TIDY_FILES:%.c=$(BUILD)/%.tidy)

$(BUILD)/%.tidy: %.c .clang-tidy $(filter %.h,$(C_FILES)) | program
	@mkdir -p $(@D)
	@echo "clang-tidy $<"
	@clang-tidy --quiet $< -- -std=c11 $(WARNINGS) $(PROJECT_CPPFLAGS) 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

lint-scripts:
	shellcheck $(SHELL_FILES)
	black --quiet --check --diff $(PYTHON_FILES)
	flake8 $(PYTHON_FILES)
	set -e; for folder in $(sort $(dir $(filter-out tests/%,$(PYTHON_FILES)))); do mypy --strict $$folder; done
	$(TOOLS)-lint/bin/actionlint .github/workflows/*.yml
	mandoc -T lint -W warning man/*.[1-9]

format:
	clang-format -i $(C_FILES)
	black --quiet $(PYTHON_FILES)
