# Benchmarks. Each prints its figures, and fails if one misses its target.

PYTHON ?= /usr/bin/python3
BENCHMARKS := bench-speed bench-gate bench-record bench-gmon bench-page bench-imports bench-peers \
	bench-ranks

.PHONY: bench $(BENCHMARKS)

# One after another even under -j, since each needs a quiet machine.
bench: all
	@$(MAKE) -j1 -k -f mk/build.mk $(BENCHMARKS)

$(BENCHMARKS): bench-%: all
	$(PYTHON) bench/$*.py
