# Installing, the static program, the tarball and the packages.

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
MAN_PAGES := $(notdir $(wildcard man/*.[1-9]))
# With all that the pages link to, in the same places.
DOCUMENTS := README.md CHANGELOG.md fixtures/README.md $(wildcard docs/*.* examples/*.c man/*.[1-9])
STATIC_FOLDER := $(CONFIG)/build/static
TARBALL_NAME := $(PACKAGE_TARNAME)-$(VERSION)

quoted = '$(subst ','\'',$(1))'
# staged PATH: where it goes, quoted for the shell.
staged = $(call quoted,$(DESTDIR)$(1))
man_folder = $(mandir)/man$(subst .,,$(suffix $(1)))
document_folder = $(docdir)$(patsubst %/,/%,$(filter-out ./,$(dir $(1))))

# These take TARGET, PATH. What else has that name, even if compressed, belongs to another gprof.
is_link_to = [ "$$(readlink $(call staged,$(2)))" = $(1) ]
is_free = [ -z "$$(ls -d $(call staged,$(2)) $(call staged,$(2)).[bgxz]* 2>/dev/null)" ]
add_link = $(is_link_to) || if $(is_free); then ln -s $(1) $(call staged,$(2)); \
	else echo $(call staged,$(2)) belongs to another gprof, and was left alone. >&2; fi
remove_link = if $(is_link_to); then rm $(call staged,$(2)); fi

# install_file MODE, FILE, FOLDER, NAME. "install -d" would reset the mode of a shared folder.
define install_file
@umask 022 && mkdir -p $(call staged,$(3))
install -m $(1) $(2) $(call staged,$(3)/$(or $(4),$(notdir $(2))))

endef

.PHONY: install uninstall static dist distcheck deb conda

install: program install-recorder install-gmon
	$(call install_file,755,$(PROGRAM),$(bindir))
	$(foreach page,$(MAN_PAGES),$(call install_file,644,man/$(page),$(call man_folder,$(page))))
	$(foreach file,$(DOCUMENTS),$(call install_file,644,$(file),$(call document_folder,$(file))))
	$(call install_file,644,completion/anyprof.bash,$(bashcompletiondir),anyprof)
	$(call install_file,644,completion/anyprof.zsh,$(zshcompletiondir),_anyprof)
ifeq ($(GPROF_LINK),yes)
	@$(call add_link,anyprof,$(bindir)/gprof)
	@if $(call is_link_to,anyprof,$(bindir)/gprof); then set -e; \
		$(call add_link,anyprof-gprof.1,$(mandir)/man1/gprof.1); \
		$(call add_link,anyprof,$(bashcompletiondir)/gprof); \
		install -m 644 completion/anyprof-gprof.zsh $(call staged,$(zshcompletiondir)/_anyprof-gprof); \
	fi
endif

uninstall: uninstall-recorder uninstall-gmon
	@$(call remove_link,anyprof,$(bindir)/gprof)
	@$(call remove_link,anyprof-gprof.1,$(mandir)/man1/gprof.1)
	@$(call remove_link,anyprof,$(bashcompletiondir)/gprof)
	rm -f $(call staged,$(bindir)/anyprof) $(call staged,$(bashcompletiondir)/anyprof) \
		$(call staged,$(zshcompletiondir)/_anyprof) $(call staged,$(zshcompletiondir)/_anyprof-gprof)
	rm -f $(foreach page,$(MAN_PAGES),$(call staged,$(call man_folder,$(page))/$(page)))
	rm -f $(foreach file,$(DOCUMENTS),$(call staged,$(docdir)/$(file)))
	@rmdir $(foreach folder,docs examples fixtures man,$(call staged,$(docdir)/$(folder))) \
		$(call staged,$(docdir)) 2>/dev/null || true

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

# Each builds a package from the tarball, installs it and uses it. "make package-deps" has the tools.
deb conda: dist
	TOOLS='$(TOOLS)' scripts/check-$@.sh $(TARBALL_NAME).tar.gz $(VERSION)
