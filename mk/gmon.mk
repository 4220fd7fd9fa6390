# libanyprof-gmon, which users link into their programs. It is an archive, so that they need no
# library path, and a call to a hook goes through no stub.

GMON_NAME := libanyprof-gmon.a
GMON_LIBRARY := $(BUILD)/$(GMON_NAME)
GMON_PACKAGE := $(BUILD)/pkgconfig/anyprof-gmon.pc
GMON_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard src/runtime/gmon/*.c)))

.PHONY: gmon install-gmon uninstall-gmon
gmon install-gmon uninstall-gmon:

ifeq ($(GMON),yes)

program: gmon
gmon: $(GMON_LIBRARY) $(GMON_PACKAGE)

$(GMON_LIBRARY): $(GMON_OBJECTS)
	@rm -f $@
	$(if $(V),,@echo "link $@";) $(AR) qcs $@ $^

$(GMON_OBJECTS): $(BUILD)/%.o: %.c $(CONFIG)/config.mk
	@mkdir -p $(@D)
	$(if $(V),,@echo "cc $<";) $(filter-out $(INSTRUMENTATION),$(COMPILE)) -O2 -fPIC \
		-fvisibility=hidden -pthread -MMD -MP -c -o $@ $<

# -u takes the hooks from the archive wherever it is named; glibc has a pair that does nothing.
$(GMON_PACKAGE): src/runtime/gmon/anyprof-gmon.pc.in $(CONFIG)/config.mk
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/; s/@HOOK@/$(GMON_HOOK)/; s/@LIBS@/$(GMON_LIBS)/' $< >$@

install-gmon: gmon
	$(call install_file,644,$(GMON_LIBRARY),$(libdir))
	$(call install_file,644,$(GMON_PACKAGE),$(libdir)/pkgconfig)

uninstall-gmon:
	rm -f $(call staged,$(libdir)/$(GMON_NAME)) $(call staged,$(libdir)/pkgconfig/anyprof-gmon.pc)

-include $(GMON_OBJECTS:.o=.d)

endif
