# SPDX-License-Identifier: GPL-2.0
#
#   make OUT=DIR [ARCH=...]
#
# DIR/measure, the program that does and times the work. rig/machine.py runs this.

include ../scripts/target.mk

$(OUT)/measure: measure.c workloads.c workloads.h
	$(if $(OUT),,$(error name the directory: make OUT=DIR))
	$(if $(CROSS_COMPILE),$(CROSS_COMPILE)gcc,$(CC)) -std=gnu11 -D_GNU_SOURCE -O2 \
		-Wall -Wextra -Werror -static -pthread -o $@ $(filter %.c,$^)
