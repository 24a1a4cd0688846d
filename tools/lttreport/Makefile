# SPDX-License-Identifier: GPL-2.0

BUILD ?= ../../build
BIN := $(BUILD)/bin/lttreport
OBJ := $(BUILD)/obj/lttreport

PACKAGES := babeltrace2 glib-2.0 libzstd

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wwrite-strings \
	    -Wstrict-prototypes -Wmissing-prototypes -Wno-unused-parameter
# As system headers, so that the warnings are about our code alone.
FLAGS := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(WARNINGS) \
	 -I. -iquote ../.. -I../../kernel/include/uapi \
	 $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
LIBS := $(shell pkg-config --libs $(PACKAGES)) -lm

SOURCES := $(wildcard *.c */*.c */*/*.c ../../lib/*.c)
OBJECTS := $(patsubst %.c,$(OBJ)/%.o,$(SOURCES:../../%=%))
vpath lib/%.c ../..

# By rename: the old one may be running.
$(BIN): $(OBJECTS)
	@mkdir -p $(@D)
	@echo "  LD      lttreport"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $(OBJ)/lttreport.$$$$ $^ $(LIBS) && \
		mv $(OBJ)/lttreport.$$$$ $@

$(OBJ)/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "  CC      lttreport/$*.c"
	@$(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(OBJ)/export/html.o: $(wildcard export/page.*)
$(OBJ)/report/constants.o: report/constants.txt

.PHONY: tidy
tidy:
	@printf '%s\n' $(SOURCES) | \
		xargs -P "$$(nproc)" -I {} clang-tidy --quiet {} -- $(FLAGS) \
		-fno-caret-diagnostics

-include $(OBJECTS:.o=.d)
