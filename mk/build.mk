# Builds the program. BUILD names the folder for objects and EXTRA_FLAGS adds to every compile
# and link, so that variants live side by side: make BUILD=build/asan EXTRA_FLAGS=-fsanitize=address
# CONFIG names the folder where configure ran.

CONFIG := .
include $(CONFIG)/config.mk

# PREFIX is another name for prefix. In the environment it yields to configure's --prefix.
ifeq ($(origin PREFIX),command line)
prefix := $(PREFIX)
else ifeq ($(origin PREFIX) $(prefix),environment /usr/local)
prefix := $(PREFIX)
endif
# zsh and sh leave the ~ in prefix=~/.local as it is.
override prefix := $(patsubst ~,$(HOME),$(patsubst ~/%,$(HOME)/%,$(prefix)))

# Not from the environment, where conda's compilers set it.
BUILD := build/release
PROGRAM := $(BUILD)/anyprof
ARCHIVE := $(BUILD)/libanyprof.a

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
PROJECT_CPPFLAGS = -D_GNU_SOURCE -D_DARWIN_C_SOURCE -D_FILE_OFFSET_BITS=64 -iquote $(CONFIG) \
	-iquote . -iquote src -iquote $(BUILD) $(CPPFLAGS)
# Fused multiply-add would round differently on some hosts, and ties in the reports with it.
COMPILE = $(CC) -std=c11 -ffp-contract=off $(WARNINGS) $(PROJECT_CPPFLAGS) $(CFLAGS) $(EXTRA_FLAGS)
LINK = $(CC) $(CFLAGS) $(EXTRA_FLAGS) $(LDFLAGS)
# Flags that code for other people's programs must not take.
INSTRUMENTATION := -fsanitize% -fno-sanitize-recover% -pg -finstrument% --coverage -fprofile% -fcoverage% -flto%

SOURCES := $(filter-out src/runtime/%,$(sort $(wildcard src/*/*.c src/*/*/*.c formats/*/*.c formats/*/*/*.c)))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
MAIN_OBJECT := $(BUILD)/src/cli/main.o

.DELETE_ON_ERROR:
.SUFFIXES:
.PHONY: all program

# "program" builds inside BUILD; "all" also puts the result at the top of the tree.
all: program
	@cmp -s $(PROGRAM) anyprof || { rm -f anyprof && cp $(PROGRAM) anyprof; }
	@ln -sf anyprof gprof

program: $(PROGRAM) $(BUILD)/gprof

include $(filter-out mk/build.mk,$(sort $(wildcard mk/*.mk)))

$(PROGRAM): $(MAIN_OBJECT) $(ARCHIVE)
	$(if $(V),,@echo "link $@";) $(LINK) -o $@ $^ $(LIBS)

$(BUILD)/gprof: | $(PROGRAM)
	@ln -sf anyprof $@

$(ARCHIVE): $(filter-out $(MAIN_OBJECT),$(OBJECTS))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/%.o: %.c $(CONFIG)/config.mk
	@mkdir -p $(@D)
	$(if $(V),,@echo "cc $<";) $(COMPILE) -MMD -MP -c -o $@ $<

-include $(OBJECTS:.o=.d)
