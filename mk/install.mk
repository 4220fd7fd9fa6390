# Installing, the static program and the tarball.

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
MAN_PAGES := $(notdir $(wildcard man/*.[1-9]))
DOCUMENTS := README.md $(wildcard docs/*.*)
STATIC_FOLDER := $(CONFIG)/build/static
TARBALL_NAME := $(PACKAGE_TARNAME)-$(VERSION)

quoted = '$(subst ','\'',$(1))'
# staged PATH: where it goes, quoted for the shell.
staged = $(call quoted,$(DESTDIR)$(1))
man_folder = $(mandir)/man$(subst .,,$(suffix $(1)))
LINK_PATH = $(call staged,$(bindir)/gprof)
IS_OUR_LINK = [ "$$(readlink $(LINK_PATH))" = anyprof ]

# install_file MODE, FILE, FOLDER, NAME. "install -d" would reset the mode of a shared folder.
define install_file
@umask 022 && mkdir -p $(call staged,$(3))
install -m $(1) $(2) $(call staged,$(3)/$(or $(4),$(notdir $(2))))

endef

.PHONY: install uninstall static dist distcheck

install: program install-recorder install-gmon
	$(call install_file,755,$(PROGRAM),$(bindir))
	$(foreach page,$(MAN_PAGES),$(call install_file,644,man/$(page),$(call man_folder,$(page))))
	$(call install_file,644,README.md,$(docdir))
	$(foreach file,$(filter docs/%,$(DOCUMENTS)),$(call install_file,644,$(file),$(docdir)/docs))
	$(call install_file,644,completion/anyprof.bash,$(bashcompletiondir),anyprof)
	$(call install_file,644,completion/anyprof.zsh,$(zshcompletiondir),_anyprof)
ifeq ($(GPROF_LINK),yes)
	@if [ ! -e $(LINK_PATH) ] && [ ! -L $(LINK_PATH) ]; then ln -s anyprof $(LINK_PATH); \
	elif ! $(IS_OUR_LINK); then echo $(LINK_PATH) is another program, and was left alone. >&2; fi
endif

uninstall: uninstall-recorder uninstall-gmon
	@if $(IS_OUR_LINK); then rm $(LINK_PATH); fi
	rm -f $(call staged,$(bindir)/anyprof) $(call staged,$(bashcompletiondir)/anyprof) \
		$(call staged,$(zshcompletiondir)/_anyprof)
	rm -f $(foreach page,$(MAN_PAGES),$(call staged,$(call man_folder,$(page))/$(page)))
	rm -f $(foreach file,$(DOCUMENTS),$(call staged,$(docdir)/$(file)))
	@rmdir $(call staged,$(docdir)/docs) $(call staged,$(docdir)) 2>/dev/null || true

static: $(STATIC_FOLDER)/Makefile
	@$(MAKE) --no-print-directory -C $(STATIC_FOLDER)
	cp $(STATIC_FOLDER)/anyprof $(CONFIG)/anyprof-static

# With the options that configure was given, and not what it found for the dynamic build.
$(STATIC_FOLDER)/Makefile: $(CONFIG)/config.mk
	@mkdir -p $(@D)
	sources=$$PWD options=$$($(CONFIG)/config.status --config) && eval "set -- $$options" && \
		cd $(@D) && "$$sources/configure" --quiet "$$@" --enable-static CC='$(CC)' CFLAGS='$(CFLAGS)'

dist:
	scripts/make-tarball.sh $(TARBALL_NAME)

distcheck: dist
	+scripts/check-tarball.sh $(TARBALL_NAME).tar.gz
