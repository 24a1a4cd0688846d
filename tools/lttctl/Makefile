# SPDX-License-Identifier: GPL-2.0
#
# For another target: make BUILD=DIR CC=... CFLAGS=-m32 LDFLAGS=-static

BUILD ?= ../../build
BIN := $(BUILD)/bin/lttctl
OBJ := $(BUILD)/obj/lttctl

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2
FLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -pthread \
	-I../../kernel/include/uapi -Wall -Wextra -Wshadow -Wformat=2 -Wundef \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla -Wwrite-strings

SOURCES := $(wildcard *.c)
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
