# SPDX-License-Identifier: GPL-2.0
#
# The guest's workloads: programs/NAME.c becomes build/tests/NAME, a 32-bit
# program if NAME ends in 32. They are static, so that a trace of one holds no
# dynamic loader and its addresses are those in the file.

OUT := ../build/tests
OBJ := ../build/obj/tests

CFLAGS ?= -O2 -g
FLAGS = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -static -pthread \
	-I../kernel/include/uapi
LIBS = -luring

PROGRAMS := $(patsubst programs/%.c,$(OUT)/%,$(wildcard programs/*.c))

.PHONY: all
all: $(PROGRAMS)
	@:

# Debian has no 32-bit liburing without a second architecture.
$(OUT)/%32: FLAGS += -m32
$(OUT)/%32: LIBS =

# By rename: a guest may be running the old one.
$(OUT)/%: programs/%.c Makefile
	@mkdir -p $(OUT) $(OBJ)
	@echo "  CC      tests/$<"
	@$(CC) $(FLAGS) $(CFLAGS) -MMD -MP -MT $@ -MF $(OBJ)/$*.d \
		-o $(OBJ)/$*.$$$$ $< $(LIBS) && mv $(OBJ)/$*.$$$$ $@

-include $(wildcard $(OBJ)/*.d)
