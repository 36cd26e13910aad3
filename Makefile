# make [all]      build every program and pipeline into build/bin
# make setup      install what the goals after it need, or else what testing needs, with apt or Homebrew
# make demo       run a small flaky suite many times and sweep its reports
# make hunt       find the commit that made a test flaky, and verify a mock's patches for it
# make test       run the tests under ASan and UBSan; ONLY='cli/gate unit/map' picks some
# make test-threads  run the threaded parts' tests under ThreadSanitizer, with the scanner that ARM uses
# make test-release  run the unit tests and whole stories on the optimised build that users get
# make conformance  check the fakes, our clients, the workflows and the packages with outside tools (a large download)
# make frameworks  try the runners against each test framework that is installed; ONLY='go rspec' picks some
# make bench      time the programs beside their peers; ONLY='convert shapes stats sweep store failed_run scale' picks parts
# make fuzz       fuzz each parser for SECONDS=600 of processor time, with clang on Linux; ONLY='logs times' picks some
# make disturb    kill sweeps, fill their disk, tear their ledger and crowd their remote; ONLY='kill disk pipe race tear remote' picks some
# make lint       run the linters and type checks; `make format` mends the layout of C files and the page
# make install    copy the programs, the manual and the completions under $(DESTDIR)$(PREFIX); `make uninstall` undoes it
# make dist       pack the last commit as build/flakeguard-VERSION.tar.gz
# make deb        build a Debian package in build/
# make formula    write build/flakeguard.rb, a Homebrew formula for that archive, or for its copy at URL=

VERSION = 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
# For a make within this one, which already shares any -j that this one was given.
PARALLEL = $(if $(filter -j% --jobserver%,$(MAKEFLAGS)),,-j$(JOBS))
PACKAGES = libxml-2.0 libcjson libarchive inih libcrypto libcurl libpcre2-8

ifeq ($(shell uname),Darwin)
# Homebrew keeps these off the search path, because macOS has versions of its own.
KEGS = curl libarchive libxml2 openssl@3
PKG_CONFIG ?= PKG_CONFIG_PATH="$(shell brew --prefix $(KEGS) | sed 's,$$,/lib/pkgconfig,' | paste -sd: -)" pkg-config
ONLY_USED = -Wl,-dead_strip_dylibs -liconv
else
PKG_CONFIG ?= pkg-config
ONLY_USED = -Wl,--as-needed
endif

# Asked on first use, not now: in `make setup demo` the libraries arrive after make has started.
PACKAGE_FLAGS = $(eval PACKAGE_FLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES))))$(PACKAGE_FLAGS)
PACKAGE_LIBS = $(eval PACKAGE_LIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES)))$(PACKAGE_LIBS)

WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wno-format-nonliteral -Wvla
# No fused multiply-add: the same input gives the same bytes on every processor.
LANGUAGE = -std=c11 -ffp-contract=off -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE \
	-DFG_VERSION='"$(VERSION)"' -Ilib -I$(BUILD)/gen $(PACKAGE_FLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) $(ONLY_USED) -o $@ $^ $(PACKAGE_LIBS) -lm -pthread
SANITIZE = -Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

MAINS = $(wildcard bin/fg-*.c)
LIBRARY_FILES := $(sort $(shell find lib -type f ! -name '.*'))
LIBRARY = $(filter %.c,$(LIBRARY_FILES))
UNITS = $(wildcard tests/unit/*.c)
SIMULATIONS = $(wildcard tests/bench/*.c)
HARNESSES = $(wildcard tests/fuzz/*.c)
FUZZ_SUPPORT = $(wildcard tests/fuzz/support/*.c)
SCRIPTS = $(wildcard pipelines/fg-*.sh)
PROGRAMS = $(MAINS:bin/%.c=$(BUILD)/bin/%) $(SCRIPTS:pipelines/%.sh=$(BUILD)/bin/%)
# What the pipelines read at run time, found at ../share/flakeguard from the programs.
SHARED = $(patsubst pipelines/%,$(BUILD)/share/flakeguard/%,$(wildcard pipelines/lib/* pipelines/hooks/flakeguard_pytest.py pipelines/hooks/pre-commit pipelines/runners/* pipelines/ci/*))
PAGES = $(foreach section,1 5 7,$(patsubst man/%,$(BUILD)/share/man/man$(section)/%,$(wildcard man/*.$(section))))
BASH_COMPLETIONS = $(BUILD)/share/bash-completion/completions
COMPLETIONS = $(addprefix $(BASH_COMPLETIONS)/,flakeguard $(notdir $(PROGRAMS))) $(BUILD)/share/zsh/site-functions/_flakeguard
# The build is laid out as an installation is.
INSTALLED = $(PROGRAMS) $(SHARED) $(PAGES) $(COMPLETIONS)
ARCHIVE = $(BUILD)/flakeguard-$(VERSION).tar.gz
# Rules, prompts and page assets: `#include "verify/protected.txt.inc"` defines the string protected_txt.
EMBEDDED = $(patsubst lib/%,$(BUILD)/gen/%.inc,$(filter-out %.c %.h,$(LIBRARY_FILES)))
C_FILES = $(MAINS) $(LIBRARY) $(UNITS) $(SIMULATIONS) $(HARNESSES) $(FUZZ_SUPPORT)
HEADERS = $(filter %.h,$(LIBRARY_FILES)) $(wildcard tests/unit/*.h tests/fuzz/*.h)
OBJECTS = $(C_FILES:%.c=$(BUILD)/obj/%.o)

.PHONY: all fold bench disturb setup demo hunt test test-threads test-release frameworks conformance fuzz harnesses units lint tidy format install uninstall dist deb formula clean
.SECONDARY: $(OBJECTS) $(EMBEDDED)
.DELETE_ON_ERROR:

all: $(INSTALLED)

ifneq ($(filter setup,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

setup:
	@sh pipelines/packaging/install-dependencies.sh $(filter-out setup,$(MAKECMDGOALS))

$(BUILD)/obj/%.o: %.c Makefile | $(EMBEDDED)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

EMBED = mkdir -p $(@D) && { echo 'static const char $(subst .,_,$(<F))[] = {'; \
	od -An -v -to1 $< | sed "s/[0-7][0-7]*/'\\\\&',/g"; echo '0 };'; } >$@

$(BUILD)/gen/%.inc: lib/% Makefile
	$(EMBED)

PYTEST_HOOK = $(BUILD)/share/flakeguard/hooks/flakeguard_pytest.py

$(PYTEST_HOOK): pipelines/hooks/assemble.awk $(wildcard pipelines/hooks/*.py) lib/secrets/redact_rules.txt lib/signature/patterns.txt
	@mkdir -p $(@D)
	awk -f $< pipelines/hooks/flakeguard_pytest.py >$@

$(BUILD)/gen/pytest-hook.inc: $(PYTEST_HOOK) Makefile
	$(EMBED)

$(BUILD)/obj/lib/quarantine/pytest_hook.o: $(BUILD)/gen/pytest-hook.inc

$(BUILD)/libfg.a: $(LIBRARY:%.c=$(BUILD)/obj/%.o)
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/bin/%.o $(BUILD)/libfg.a
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/libfg.a
	@mkdir -p $(@D)
	$(LINK) $(shell $(PKG_CONFIG) --libs cmocka)

$(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(BUILD)/libfg.a
	@mkdir -p $(@D)
	$(LINK)

# For tests/bench/fit.sh: the programs that use the priors, built with the fit that is in $(FOLD).
fold: $(BUILD)/obj/bin/fg-stats.o $(BUILD)/obj/bin/fg-judge.o $(BUILD)/libfg.a
	for program in fg-stats fg-judge; do \
		$(CC) -I$(FOLD) $(LANGUAGE) $(CFLAGS) $(LDFLAGS) -o $(FOLD)/$$program $(BUILD)/obj/bin/$$program.o \
			lib/stats/priors/priors.c lib/judge/odds.c $(BUILD)/libfg.a $(PACKAGE_LIBS) -lm -pthread || exit; \
	done

# A harness survives fg_die() by the linker's wrapping. Without libFuzzer, it replays the files named.
FUZZ_WRAPPED = fg_die fg_die_errno calloc realloc strdup strndup free archive_read_new archive_read_free iconv_open iconv_close
FUZZ_LINKED = $(if $(LIBFUZZER),$(filter-out %/replay.c,$(FUZZ_SUPPORT)),$(FUZZ_SUPPORT))

$(BUILD)/harness/%: $(BUILD)/obj/tests/fuzz/%.o $(FUZZ_LINKED:%.c=$(BUILD)/obj/%.o) $(BUILD)/libfg.a
	@mkdir -p $(@D)
	$(LINK) $(LIBFUZZER) $(FUZZ_WRAPPED:%=-Wl,--wrap=%)

# The support code's own branches would only distract the fuzzer.
$(BUILD)/obj/tests/fuzz/support/%.o: override CFLAGS += $(if $(LIBFUZZER),-fno-sanitize=fuzzer-no-link)

$(BUILD)/obj/tests/%.o: CPPFLAGS += $(shell $(PKG_CONFIG) --cflags cmocka)

# "TYPE NAME SCOPE" for every setting, as the programs list them.
$(BUILD)/gen/settings.txt: $(MAINS:bin/%.c=$(BUILD)/bin/%)
	@mkdir -p $(@D)
	@for program in $^; do $$program --list-settings || exit; done >$@
	@LC_ALL=C sort -u -o $@ $@

$(BUILD)/bin/%: pipelines/%.sh pipelines/preamble.sh pipelines/packaging/assemble.awk $(BUILD)/gen/settings.txt Makefile
	@mkdir -p $(@D)
	awk -v version=$(VERSION) -f pipelines/packaging/assemble.awk $(BUILD)/gen/settings.txt $< >$@
	@chmod +x $@

$(BUILD)/share/flakeguard/%: pipelines/%
	@mkdir -p $(@D)
	cp $< $@

$(foreach page,$(PAGES),$(eval $(page): man/$(notdir $(page))))
$(PAGES):
	@mkdir -p $(@D)
	cp $< $@

$(BUILD)/gen/flags.tsv: $(PROGRAMS) $(SHARED) $(wildcard pipelines/packaging/completion/flags.*)
	pipelines/packaging/completion/flags.sh $(BUILD) $(sort $(notdir $(PROGRAMS))) >$@

COMPLETION_SOURCES = pipelines/packaging/completion/script.awk $(BUILD)/gen/flags.tsv
COMPLETE = mkdir -p $(@D) && awk -v shell=$(1) -f $^ >$@

$(BASH_COMPLETIONS)/flakeguard: $(COMPLETION_SOURCES) pipelines/packaging/completion/flakeguard.bash
	$(call COMPLETE,bash)

$(BUILD)/share/zsh/site-functions/_flakeguard: $(COMPLETION_SOURCES) pipelines/packaging/completion/flakeguard.zsh
	$(call COMPLETE,zsh)

# bash-completion loads the file that has the command's name.
$(BASH_COMPLETIONS)/fg-%: | $(BASH_COMPLETIONS)/flakeguard
	ln -sf flakeguard $@

demo:
	@$(MAKE) -s $(PARALLEL) all
	@PATH="$(abspath $(BUILD))/bin:$$PATH" tests/lab/demo.sh $(BUILD)/demo

hunt:
	@$(MAKE) -s $(PARALLEL) all
	@PATH="$(abspath $(BUILD))/bin:$$PATH" tests/lab/hunt/demo.sh $(BUILD)/hunt

units: $(UNITS:tests/unit/%.c=$(BUILD)/unit/%)

test:
	@$(MAKE) -s $(PARALLEL) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' all units harnesses
	@tests/run.sh $(BUILD)/sanitized $(JOBS) $(ONLY)

THREADED_TESTS = cli/scale cli/cache cli/junit-limits cli/junit-input cli/input unit/base unit/input unit/pool

test-threads:
	@$(MAKE) -s $(PARALLEL) BUILD=$(BUILD)/threads CFLAGS='-Og -g1 -fsanitize=thread -DFG_NO_SIMD' all units
	@tests/run.sh $(BUILD)/threads $(JOBS) $(or $(ONLY),$(THREADED_TESTS))

RELEASE_TESTS = $(UNITS:tests/%.c=%) cli/world cli/released cli/sweep cli/test cli/junit-limits

test-release:
	@$(MAKE) -s $(PARALLEL) BUILD=$(BUILD)/release CFLAGS='-O2 -Werror' all units
	@tests/run.sh $(BUILD)/release $(JOBS) $(or $(ONLY),$(RELEASE_TESTS))

harnesses: $(if $(filter Linux,$(shell uname)),$(HARNESSES:tests/fuzz/%.c=$(BUILD)/harness/%))

fuzz:
	@$(MAKE) -s $(PARALLEL) BUILD=$(BUILD)/fuzz CC=clang LIBFUZZER=-fsanitize=fuzzer \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' harnesses
	@tests/fuzz/run.sh $(BUILD)/fuzz/harness $(or $(SECONDS),600) $(or $(ONLY),$(basename $(notdir $(HARNESSES))))

frameworks:
	@$(MAKE) -s $(PARALLEL) all
	@tests/run.sh $(BUILD) $(JOBS) $(addprefix frameworks/,$(or $(ONLY),$(basename $(notdir $(wildcard tests/frameworks/*.bats)))))

bench:
	@$(MAKE) -s $(PARALLEL) all
	@tests/bench/speed.py $(if $(REPEAT),--repeat $(REPEAT)) $(BUILD) $(ONLY)

disturb:
	@$(MAKE) -s $(PARALLEL) all
	@$(if $(filter-out remote,$(or $(ONLY),all)),tests/bench/disturb.py $(BUILD) $(filter-out remote,$(ONLY)))
	@$(if $(filter remote,$(or $(ONLY),remote)),tests/bench/remotes.py $(BUILD))

conformance:
	@$(MAKE) -s $(PARALLEL) all
	@tests/conformance/run.sh $(BUILD) $(ONLY)

$(BUILD)/tidy/%.ok: %.c $(BUILD)/obj/%.o .clang-tidy
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- $(LANGUAGE) >$@ 2>&1 || { cat $@; exit 1; }

tidy: $(C_FILES:%.c=$(BUILD)/tidy/%.ok)

lint:
	@echo clang-format
	@clang-format --dry-run --Werror $(C_FILES) $(HEADERS)
	@tests/lint.sh
	@$(MAKE) -s -k $(PARALLEL) BUILD=$(BUILD)/lint CFLAGS='-O0 -Werror' tidy

format:
	clang-format -i $(C_FILES) $(HEADERS)
	build/page-tools/node_modules/.bin/biome format --write

# By the environment, where a path needs no quoting.
install uninstall: export PREFIX := $(PREFIX)

install: all
	@pipelines/packaging/install.sh install $(BUILD) $(INSTALLED:$(BUILD)/%=%)

uninstall:
	@pipelines/packaging/install.sh uninstall

dist:
	@pipelines/packaging/dist.sh $(ARCHIVE)

deb:
	@pipelines/packaging/deb.sh $(BUILD) $(VERSION) $(JOBS)

formula: dist
	@pipelines/packaging/formula.sh $(ARCHIVE) "$(URL)" >$(BUILD)/flakeguard.rb
	@echo "formula: wrote $(BUILD)/flakeguard.rb"

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d)
