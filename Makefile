VERSION := 0.2.0
PREFIX ?= /usr/local
BUILD ?= build

LIBRARIES := gio-2.0 libcurl libcjson libxml-2.0 sqlite3 libsodium libqrencode md4c yaml-0.1 \
	libedit libmicrohttpd libseccomp gmime-3.0 icu-i18n libical
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
# libetpan is named by hand, since its pkg-config flags would turn off PIE.
# libstemmer has no pkg-config file.
# libcurl.so.4 is built on OpenSSL, which reads only the root certificate that it needs. The GnuTLS
# build, to which libetpan-dev makes -lcurl point, reads them all for each connection.
LIBRARY_LIBS := $(patsubst -lcurl,-l:libcurl.so.4,$(shell pkg-config --libs $(LIBRARIES))) \
	-letpan -lstemmer -lm
# The loader tries the libraries in order for each of 21,000 symbols. These define most of them, and
# naming them first takes a sixth off every start. libcrypto and libstdc++ are loaded anyway.
# libical must precede libetpan, which has a decode_base64 of its own.
MOST_SOUGHT := -lc -Wl,--push-state,--no-as-needed -l:libcrypto.so.3 -l:libstdc++.so.6 \
	-Wl,--pop-state -lsqlite3 -lical -letpan -lglib-2.0 -licuuc
LDLIBS := $(MOST_SOUGHT) $(LIBRARY_LIBS)

CFLAGS ?= -O2 -g
SOURCE_FLAGS := -std=gnu17 -Iagent $(LIBRARY_FLAGS) -D_GNU_SOURCE -DVERSION='"$(VERSION)"' \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wvla -Wstrict-prototypes \
	-Wmissing-prototypes -Wno-missing-field-initializers $(if $(WERROR),-Werror)
FORTIFY := -D_FORTIFY_SOURCE=2
HARDENING := -U_FORTIFY_SOURCE $(FORTIFY) -fstack-protector-strong -fstack-clash-protection -fPIE
# A trap finds the same as a message, with a fifth of the data to load at each start.
SANITIZERS := -fsanitize=address,undefined -fsanitize-undefined-trap-on-error -fno-omit-frame-pointer
# Hidden, or a library would call our function of the same name, as libedit would history_search.
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(HARDENING) -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) \
	-MMD -MP
LINK = $(CC) $(CFLAGS) -pie -Wl,-z,relro,-z,now,-z,noexecstack,--as-needed $(LDFLAGS)

SOURCES := $(filter-out agent/cli/main.c,$(wildcard agent/*/*.c agent/*/*/*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded_files.o
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
# Named one by one, since a checkout can be a home, with its owner's own skills in soul/.
SHIPPED_SKILLS := daily-journal github-summary weather wikipedia
DEFAULT_SOUL := $(wildcard $(addprefix soul/,AGENTS.md SOUL.md IDENTITY.md \
	$(SHIPPED_SKILLS:%=skills/%/SKILL.md)))
EMBEDDED := $(sort $(wildcard agent/channels/*/bridge/*.js agent/*/*.sql agent/*/*.py \
	agent/workspace/sandbox/*.js \
	agent/web/public/*) $(DEFAULT_SOUL))

.PHONY: all unit-tests sanitized test lint source-flags install uninstall deb clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/cronclaw
unit-tests: $(UNIT_TESTS) $(BUILD)/tests/support/interrupt.so

# Linked beside and renamed, so that cron never starts half a program.
$(BUILD)/cronclaw: $(BUILD)/agent/cli/main.o $(OBJECTS)
	$(LINK) -o $@.new $^ $(LDLIBS)
	mv $@.new $@

$(BUILD)/libcronclaw.a: $(OBJECTS)
	rm -f $@
	$(AR) rcsT $@ $^

$(BUILD)/tests/%: $(BUILD)/tests/%.o $(BUILD)/libcronclaw.a
	$(LINK) -o $@ $^ $(LDLIBS)

# Without CFLAGS, since it is also loaded into programs that have no sanitizer.
$(BUILD)/tests/support/%.so: tests/support/%.c
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(WARNINGS) -O1 -shared -fPIC -o $@ $< -ldl

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(BUILD)/embedded_files.o: scripts/embed $(EMBEDDED)
	@mkdir -p $(@D)
	scripts/embed $(EMBEDDED) > $(BUILD)/embedded_files.c
	$(COMPILE) -c -o $@ $(BUILD)/embedded_files.c

# Fortified calls would hide their buffers from the sanitizers.
sanitized:
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(SANITIZERS)' FORTIFY= all unit-tests

test: sanitized
	scripts/run-tests $(BUILD)/sanitized $(TESTS)

lint:
	scripts/lint $(FILES)

# For clang-tidy and editors.
source-flags:
	@printf '%s\n' $(SOURCE_FLAGS)

ROOT = $(DESTDIR)$(PREFIX)
# systemd reads lib/ under /usr and /usr/local, but only share/ under ~/.local.
UNITS := $(if $(filter /usr /usr/local,$(PREFIX)),lib,share)/systemd/user
INSTALLED := bin/cronclaw share/man/man1/cronclaw.1 share/bash-completion/completions/cronclaw \
	$(UNITS)/cronclaw.service

install: $(BUILD)/cronclaw
	install -D $< '$(ROOT)/bin/cronclaw'
	install -D -m 644 scripts/packaging/cronclaw.1 '$(ROOT)/share/man/man1/cronclaw.1'
	install -D -m 644 scripts/packaging/cronclaw.bash \
		'$(ROOT)/share/bash-completion/completions/cronclaw'
	sed 's|@PREFIX@|$(PREFIX)|' scripts/packaging/cronclaw.service | \
		install -D -m 644 /dev/stdin '$(ROOT)/$(UNITS)/cronclaw.service'
	install -D -m 644 -t '$(ROOT)/share/doc/cronclaw' README.md CHANGELOG.md
	install -D -m 644 -t '$(ROOT)/share/doc/cronclaw/docs' $(wildcard docs/*.md docs/*.png)

uninstall:
	rm -f $(foreach file,$(INSTALLED),'$(ROOT)/$(file)')
	rm -rf '$(ROOT)/share/doc/cronclaw'

deb: $(BUILD)/cronclaw
	scripts/packaging/make-deb $(BUILD) $(VERSION)

clean:
	rm -rf $(BUILD)

include tests/coverage/coverage.mk
include tests/eval/eval.mk
include tests/llama/llama.mk
include tests/robustness.mk
include tests/sdk/sdk.mk
include tests/whisper/whisper.mk
include tests/bench/bench.mk

-include $(wildcard $(BUILD)/agent/*/*.d $(BUILD)/agent/*/*/*.d $(BUILD)/tests/*/*.d)
