# SPDX-License-Identifier: GPL-2.0
#
# "make ARCH=arm64" links build/arm64/bin/lttctl statically. With another
# compiler: make BUILD=DIR CC=... CFLAGS=-m32 LDFLAGS=-static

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
	-iquote . -I../../kernel/include/uapi -Wall -Wextra -Wshadow -Wformat=2 -Wundef \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla -Wwrite-strings

SOURCES := $(wildcard *.c */*.c)
OBJECTS := $(SOURCES:%.c=$(OBJ)/%.o)

.PHONY: all tidy
all: $(BIN)
	@:

# By rename: a daemon may be running the old one.
$(BIN): $(OBJECTS)
	@mkdir -p $(@D)
	@echo "  LD      lttctl"
	@$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $(OBJ)/lttctl.$$$$ $^ && \
		mv $(OBJ)/lttctl.$$$$ $@

$(OBJ)/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "  CC      tools/lttctl/$<"
	@$(CC) $(FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

tidy:
	clang-tidy --quiet $(SOURCES) -- $(FLAGS)

-include $(OBJECTS:.o=.d)
