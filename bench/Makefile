# SPDX-License-Identifier: GPL-2.0
#
#   make OUT=DIR [ARCH=...]   DIR/measure, the program that does and times the work
#   make OUT=DIR ringbuf      DIR/ringbuf and DIR/probes.bpf.o, a minimal eBPF tracer
#
# rig/machine.py runs this.

include ../scripts/target.mk

$(if $(OUT),,$(error name the directory: make OUT=DIR))
FLAGS := -std=gnu11 -D_GNU_SOURCE -O2 -Wall -Wextra -Werror

$(OUT)/measure: measure.c workloads.c workloads.h
	$(if $(CROSS_COMPILE),$(CROSS_COMPILE)gcc,$(CC)) $(FLAGS) -static -pthread -I../tests/programs \
		-o $@ $(filter %.c,$^)

.PHONY: ringbuf
ringbuf: $(OUT)/ringbuf $(OUT)/probes.bpf.o

$(OUT)/ringbuf: ringbuf/ringbuf.c
	$(CC) $(FLAGS) -static -o $@ $< $$(pkg-config --static --libs libbpf)

$(OUT)/probes.bpf.o: ringbuf/probes.bpf.c ringbuf/record.h
	clang -target bpf $(FLAGS) -g -I/usr/include/$$($(CC) -print-multiarch) -c -o $@ $<
