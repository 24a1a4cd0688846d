# SPDX-License-Identifier: GPL-2.0
#
# "make ARCH=arm64" links build/arm64/bin/lttctl statically. With another
# compiler: make BUILD=DIR CC=... CFLAGS=-m32 LDFLAGS=-static
#
# Compressed memory dumps need libkdumpfile. A static lttctl is built without it,
# and so is any other if the library's development files are missing. A static
# lttctl also lacks libzstd, and with it --compress.

include ../../scripts/target.mk

ifneq ($(CROSS_COMPILE),)
BUILD ?= ../../build/$(ARCH)
CC := $(CROSS_COMPILE)gcc
# Flags in the environment are meant for the host's compiler.
CFLAGS := -O2 -g -D_FORTIFY_SOURCE=2
override LDFLAGS := -static $(if $(filter command line,$(origin LDFLAGS)),$(LDFLAGS))
ifeq ($(shell command -v $(CC)),)
$(error $(CC) is not installed; 'make deps ARCH=$(ARCH)' installs it)
endif
endif

BUILD ?= ../../build
BIN := $(BUILD)/bin/lttctl
OBJ := $(BUILD)/obj/lttctl

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2
FLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 -pthread \
	-iquote . -iquote ../.. -I../../kernel/include/uapi -Wall -Wextra -Wshadow -Wformat=2 \
	-Wundef -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wwrite-strings

ifeq ($(filter -static -static-pie,$(LDFLAGS)),)
KDUMPFILE := $(shell objdump -p "$$(pkg-config --variable=libdir libkdumpfile 2>/dev/null \
	)/libkdumpfile.so" 2>/dev/null | sed -n 's/^ *SONAME *//p')
NOTE := $(if $(KDUMPFILE),, (without libkdumpfile, so it cannot read compressed memory dumps))
LEFT_OUT := no_compress.c
FLAGS += $(shell pkg-config --cflags libzstd)
LIBS := $(shell pkg-config --libs libzstd)
else
LEFT_OUT := compress.c
endif
ifeq ($(KDUMPFILE),)
LEFT_OUT += recover/kdump.c recover/libkdump.c
else
LEFT_OUT += recover/no_kdump.c
FLAGS += -DLIBKDUMP_SONAME='"$(KDUMPFILE)"' $(shell pkg-config --cflags libkdumpfile)
endif

SOURCES := $(filter-out $(LEFT_OUT),$(wildcard *.c */*.c ../../lib/*.c))
OBJECTS := $(patsubst %.c,$(OBJ)/%.o,$(SOURCES:../../%=%))
vpath lib/%.c ../..

.PHONY: all tidy
all: $(BIN)
	@:

# By rename: a daemon may be running the old one.
$(BIN): $(OBJECTS)
	@mkdir -p $(@D)
	@echo "  LD      lttctl$(NOTE)"
	@$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $(OBJ)/lttctl.$$$$ $^ $(LIBS) && \
		mv $(OBJ)/lttctl.$$$$ $@

$(OBJ)/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "  CC      tools/lttctl/$*.c"
	@$(CC) $(FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

tidy:
	clang-tidy --quiet $(SOURCES) -- $(FLAGS)

-include $(OBJECTS:.o=.d)
