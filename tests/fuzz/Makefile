# SPDX-License-Identifier: GPL-2.0
#
#   make tools   build/sanitize/bin: ltt, lttctl and lttreport under ASan and UBSan
#   make         also build/sanitize/fuzz/TOOL-NAME, from TOOL-NAME.c and their objects

BUILD := ../../build/sanitize
OUT := $(BUILD)/fuzz
TOOLS := lttctl lttreport ltt

# Not gcc, whose UBSan does not write its reports where ASan's go.
CC := clang
CHECKS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
CFLAGS := -O1 -g $(CHECKS) -fsanitize=fuzzer-no-link
FLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Wall -Werror -Wmissing-prototypes \
	-I../../kernel/include/uapi $(shell pkg-config --cflags babeltrace2 glib-2.0)

WRAP.lttctl := ioctl fopen fdatasync fsync
WRAP.lttreport-model := fleet_open
# The bugs that libkdumpfile has with damaged files are not ours to find.
LIBS.lttctl := -iquote ../.. ../../tools/lttctl/recover/no_kdump.c $(shell pkg-config --libs libzstd)
LIBS.lttreport := $(shell pkg-config --libs babeltrace2 glib-2.0 libdw libelf libzstd sqlite3 zlib) -liberty

tool = $(firstword $(subst -, ,$*))
objects = $(patsubst ../../tools/%.c,$(BUILD)/obj/%.o, \
	$(filter-out %/main.c %kdump.c %/no_compress.c, \
		$(wildcard ../../tools/$(tool)/*.c ../../tools/$(tool)/*/*.c \
			../../tools/$(tool)/*/*/*.c))) \
	$(patsubst ../../%.c,$(BUILD)/obj/$(tool)/%.o,$(wildcard ../../lib/*.c))

.PHONY: all tools $(TOOLS)
all: $(patsubst %.c,$(OUT)/%,$(wildcard *-*.c))
	@:

tools: $(TOOLS)
ltt: lttreport

$(TOOLS):
	@$(MAKE) -C ../../tools/$@ ARCH=x86_64 BUILD=$(BUILD) CC=$(CC) CFLAGS='$(CFLAGS)' LDFLAGS=

$(BUILD)/bin/%: % ;
.PRECIOUS: $(BUILD)/bin/%

# Of two definitions, the first is used: the target's, and not the tool's.
.SECONDEXPANSION:
$(OUT)/%: %.c $$(tool).c fuzz.c $(wildcard *.h) Makefile $(BUILD)/bin/$$(tool)
	@mkdir -p $(OUT)
	@echo "  CC      tests/fuzz/$<"
	@objcopy --redefine-sym main=tool_main $(BUILD)/obj/$(tool)/main.o $@.o
	@$(CC) $(FLAGS) -iquote ../../tools/$(tool) -iquote ../.. \
		-O1 -g $(CHECKS) -fsanitize=fuzzer -o $@ \
		$(filter %.c,$^) $@.o $(objects) $(LIBS.$(tool)) -Wl,--allow-multiple-definition \
		$(foreach name,exit $(WRAP.$(tool)) $(WRAP.$*),-Wl,--wrap=$(name))
