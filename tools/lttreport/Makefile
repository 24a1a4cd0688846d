# SPDX-License-Identifier: GPL-2.0

NAME := lttreport
BUILD ?= ../../build
OBJ := $(BUILD)/obj/lttreport
PACKAGES := babeltrace2 glib-2.0 libdw libelf libzstd sqlite3 zlib

SOURCES := $(wildcard *.c */*.c */*/*.c ../../lib/*.c)
OBJECTS := $(patsubst %.c,$(OBJ)/%.o,$(SOURCES:../../%=%))
vpath lib/%.c ../..

include build.mk

# For its demangler. It has no file for pkg-config.
LIBS += -liberty

$(OBJ)/export/viewer/shell.o: $(wildcard export/viewer/page/*)
$(OBJ)/profile/flame.o: profile/flame.js
$(OBJ)/report/constants.o: report/constants.txt
$(OBJ)/call_set.o: call_classes.txt
