# SPDX-License-Identifier: GPL-2.0
#
#   make [ARCH=...]
#
# The guest's workloads: programs/NAME.c becomes build/tests/NAME, or
# build/ARCH/tests/NAME. They are static, so that a trace of one holds no
# dynamic loader and its addresses are those in the file.

include ../scripts/target.mk

BUILD := ../build$(if $(CROSS_COMPILE),/$(ARCH))
OUT := $(BUILD)/tests
OBJ := $(BUILD)/obj/tests

CFLAGS ?= -O2 -g
FLAGS = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Wall -Wextra -Werror \
	-static -pthread -iquote .. -I../kernel/include/uapi
COMPILER = $(if $(CROSS_COMPILE),$(CROSS_COMPILE)gcc,$(CC))

# A name that ends in 32 is a 32-bit program, for the targets that run those.
# The package that would link asm/ for -m32 conflicts with the cross compilers.
COMPAT.x86_64 = $(CC) -m32 -idirafter /usr/include/x86_64-linux-gnu
COMPAT.arm64 = arm-linux-gnueabihf-gcc
COMPAT.arm = $(COMPAT.arm64)
$(OUT)/%32: COMPILER = $(COMPAT.$(ARCH))

PROGRAMS := $(patsubst programs/%.c,$(OUT)/%,$(wildcard programs/*.c))
ifndef COMPAT.$(ARCH)
PROGRAMS := $(filter-out %32,$(PROGRAMS))
endif

.PHONY: all
all: $(PROGRAMS)
	@:

# A foreign guest has busybox in place of the host's programs. These are the
# few that tests need beyond it.
ifneq ($(CROSS_COMPILE),)
IMPORTS := $(addprefix $(OUT)/,chrt flock script setpriv strace tbench tbench_srv)
PACKAGES := libc6 bsdutils dbench libcap-ng0 libpopt0 strace util-linux

all: $(IMPORTS)

$(IMPORTS): import-program Makefile
	@echo "  IMPORT  $(@F)"
	@root=$$(../scripts/fetch-package $(ARCH) $(PACKAGES)) && ./import-program "$$root" $@
endif

# By rename: a guest may be running the old one.
$(OUT)/%: programs/%.c Makefile
	@mkdir -p $(OUT) $(OBJ)
	@echo "  CC      tests/$<"
	@$(COMPILER) $(FLAGS) $(CFLAGS) -MMD -MP -MT $@ -MF $(OBJ)/$*.d \
		-o $(OBJ)/$*.$$$$ $< && mv $(OBJ)/$*.$$$$ $@

-include $(wildcard $(OBJ)/*.d)
