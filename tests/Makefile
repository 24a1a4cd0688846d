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
	-static -pthread -I../kernel/include/uapi
COMPILER = $(if $(CROSS_COMPILE),$(CROSS_COMPILE)gcc,$(CC))
LIBS = -luring

# A name that ends in 32 is a program of the second ABI, where there is one.
# The package that would link asm/ for -m32 conflicts with the cross compilers.
COMPAT.x86_64 = $(CC) -m32 -idirafter /usr/include/x86_64-linux-gnu
COMPAT.arm64 = arm-linux-gnueabihf-gcc
$(OUT)/%32: COMPILER = $(COMPAT.$(ARCH))
$(OUT)/%32: LIBS =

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
IMPORTS := $(addprefix $(OUT)/,chrt script setpriv strace tbench tbench_srv)
PACKAGES := liburing-dev libc6 bsdutils dbench libcap-ng0 libpopt0 strace util-linux
DEBIAN := $(OBJ)/debian
LIBS = -idirafter $(DEBIAN)/usr/include \
	$(DEBIAN)/usr/lib/$(CROSS_COMPILE:-=)/liburing.a

# The cache may have been emptied since the link was made.
$(DEBIAN).stamp: Makefile $(if $(realpath $(DEBIAN)),,FORCE)
	@mkdir -p $(OBJ)
	@root=$$(../scripts/fetch-package $(ARCH) $(PACKAGES)) && ln -sfn "$$root" $(DEBIAN)
	@touch $@

$(IMPORTS): import-program
	@./import-program $(DEBIAN) $@

.PHONY: FORCE
all: $(IMPORTS)
$(PROGRAMS) $(IMPORTS): $(DEBIAN).stamp
endif

# By rename: a guest may be running the old one.
$(OUT)/%: programs/%.c Makefile
	@mkdir -p $(OUT) $(OBJ)
	@echo "  CC      tests/$<"
	@$(COMPILER) $(FLAGS) $(CFLAGS) -MMD -MP -MT $@ -MF $(OBJ)/$*.d \
		-o $(OBJ)/$*.$$$$ $< $(LIBS) && mv $(OBJ)/$*.$$$$ $@

-include $(wildcard $(OBJ)/*.d)
