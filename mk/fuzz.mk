# Coverage-guided fuzzing of every parser, under ASan and UBSan:
#     make fuzz [FUZZ_TARGETS="elf snapshot"] [FUZZ_SECONDS=60]
# Each target works in build/fuzz/work/NAME. To repeat a failure from there:
#     FUZZ_TARGET=NAME ../../fuzzer -close_fd_mask=3 crash-...

FUZZ_SECONDS ?= 300
FUZZ_CC ?= clang
PYTHON ?= /usr/bin/python3
FUZZ_OBJECTS := $(BUILD)/tests/fuzz/targets.o $(BUILD)/tests/fuzz/mutator.o

.PHONY: fuzz fuzzer

fuzz: fuzzer
	ANYPROF=$(abspath build/fuzz/anyprof) PYTHONPATH=tests \
		$(PYTHON) -m fuzz build/fuzz/fuzzer $(FUZZ_SECONDS) $(FUZZ_TARGETS)

fuzzer:
	$(MAKE) -f mk/build.mk BUILD=build/fuzz CC=$(FUZZ_CC) program build/fuzz/fuzzer \
		build/fuzz/fuzzer-own-elf EXTRA_FLAGS="-O1 $(SANITIZE) -fsanitize=fuzzer-no-link"

# What the harness itself does is no news to the fuzzer.
$(FUZZ_OBJECTS): COMPILE += -fno-sanitize=fuzzer-no-link

$(BUILD)/fuzzer: $(FUZZ_OBJECTS) $(ARCHIVE)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)

# A second fuzzer has the ELF reader that hosts without libelf use. Its objects take the place of
# those in the archive.
OWN_ELF := $(BUILD)/own-elf
OWN_ELF_OBJECTS := $(patsubst %.c,$(OWN_ELF)/%.o,$(wildcard formats/object/elf*.c))

$(OWN_ELF)/config.h: $(CONFIG)/config.h
	@mkdir -p $(@D)
	grep -v HAVE_LIBELF $< >$@

$(OWN_ELF_OBJECTS): $(OWN_ELF)/%.o: %.c $(OWN_ELF)/config.h
	@mkdir -p $(@D)
	$(CC) -iquote $(OWN_ELF) -std=c11 $(PROJECT_CPPFLAGS) $(CFLAGS) $(EXTRA_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/fuzzer-own-elf: $(FUZZ_OBJECTS) $(OWN_ELF_OBJECTS) $(ARCHIVE)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)

-include $(FUZZ_OBJECTS:.o=.d) $(OWN_ELF_OBJECTS:.o=.d)
