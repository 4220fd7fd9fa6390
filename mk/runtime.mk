# The library that "anyprof record" preloads. The program looks for it beside itself, and then
# where install-recorder puts it.

RECORDER_NAME := libanyprof-record.so
RECORDER_LIBRARY := $(BUILD)/$(RECORDER_NAME)
recorderdir = $(libdir)/anyprof

.PHONY: recorder recorder-at-top install-recorder uninstall-recorder recorder-place
install-recorder uninstall-recorder recorder:

ifeq ($(RECORDER),yes)

RECORDER_MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
RECORDER_SOURCES := $(wildcard src/runtime/*.c) src/runtime/machine_$(RECORDER_MACHINE).S
RECORDER_OBJECTS := $(RECORDER_SOURCES:%=$(BUILD)/%.o)

# It runs inside other programs, so it takes no instrumentation, whatever the rest is built with.
without_instrumentation = $(filter-out -fsanitize% -fno-sanitize% -pg --coverage -fprofile% \
	-fcoverage% -flto% -static%,$(1))
# mcount need not save vector registers that are never used, and the watcher has no stack guard.
RECORDER_FLAGS := -O2 -fPIC -fvisibility=hidden -fasynchronous-unwind-tables -mgeneral-regs-only \
	-ffreestanding -fno-stack-protector -U_FORTIFY_SOURCE $(if $(filter aarch64,$(RECORDER_MACHINE)),-mno-outline-atomics)
# Stand-ins for the C library, so that the recorder is tied to no version of it.
RECORDER_STAND_INS := $(addprefix $(BUILD)/stand-ins/,libc.so.6 libpthread.so.0 libdl.so.2)
# Lazy binding would run the loader in a signal handler.
RECORDER_LDFLAGS := -shared -nostdlib -Wl,--no-as-needed,--hash-style=both \
	-Wl,-z,now,-z,defs,-z,nodelete,--build-id,-soname,$(RECORDER_NAME) \
	-Wl,--version-script=src/runtime/link/versions.map

program: recorder
recorder: $(RECORDER_LIBRARY)
all: recorder-at-top

# By rename, since a program that is being recorded has the old one mapped.
recorder-at-top: $(RECORDER_LIBRARY)
	@cmp -s $< $(RECORDER_NAME) || { cp $< $<.new && mv -f $<.new $(RECORDER_NAME); }

$(RECORDER_STAND_INS): src/runtime/link/imports.c
	@mkdir -p $(@D)
	@$(CC) -shared -nostdlib -fPIC -fno-builtin -w -Wl,-soname,$(@F) -o $@ $<

$(RECORDER_LIBRARY): $(RECORDER_OBJECTS) $(RECORDER_STAND_INS)
	$(if $(V),,@echo "link $@";) $(call without_instrumentation,$(LINK)) $(RECORDER_FLAGS) \
		$(RECORDER_LDFLAGS) -o $@ $^

$(RECORDER_OBJECTS): $(BUILD)/%.o: % $(CONFIG)/config.mk
	@mkdir -p $(@D)
	$(if $(V),,@echo "cc $<";) $(call without_instrumentation,$(COMPILE)) $(RECORDER_FLAGS) \
		-MMD -MP -c -o $@ $<

# Checked on every run, since prefix may be given to make, but touched only when it changes.
$(BUILD)/recorder_place.h: recorder-place
	@mkdir -p $(@D)
	@text=$$(printf '#define RECORDER_FOLDER "%s"\n#define RECORDER_FOLDER_FROM_PROGRAM "%s"\n' \
		$(call quoted,$(recorderdir)) \
		"$$(realpath -sm --relative-to=$(call quoted,$(bindir)) $(call quoted,$(recorderdir)))"); \
	[ "$$text" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$text" >$@

$(BUILD)/src/record/preload.o: $(BUILD)/recorder_place.h

install-recorder: $(RECORDER_LIBRARY)
	$(call install_file,644,$(RECORDER_LIBRARY),$(recorderdir))

uninstall-recorder:
	rm -f $(call staged,$(recorderdir)/$(RECORDER_NAME))
	rmdir $(call staged,$(recorderdir)) 2>/dev/null || true

-include $(RECORDER_OBJECTS:.o=.d)

endif
