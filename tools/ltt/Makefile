# SPDX-License-Identifier: GPL-2.0
#
# ltt is linked with lttreport's objects, so build that first.

NAME := ltt
BUILD ?= ../../build
OBJ := $(BUILD)/obj/ltt
PACKAGES := babeltrace2 glib-2.0 libzstd ncursesw

SOURCES := $(wildcard *.c */*.c)
SHARED := $(wildcard $(addprefix ../lttreport/,*.c */*.c */*/*.c) ../../lib/*.c)
SHARED := $(filter-out main.c export/% profile/% report/log.c sql/% symbols/%, \
	$(patsubst ../../%,%,$(SHARED:../lttreport/%=%)))
OBJECTS := $(SOURCES:%.c=$(OBJ)/%.o) $(SHARED:%.c=$(BUILD)/obj/lttreport/%.o)

include ../lttreport/build.mk
