# SPDX-License-Identifier: GPL-2.0
#
#   make [checked | serializer | scaling]
#
# The tracer's own sources, unchanged, as x86-64 programs in build/host. shim/
# stands in for the rest of the kernel. See docs/testing.md.

TOP := ../..
OUT := $(TOP)/build/host

TRACER := $(addprefix kernel/buffer/,channel clock read remote stream wakeup) \
	  $(addprefix kernel/schema/,event labels metadata record stack syscalls) \
	  $(addprefix kernel/session/,cgroups filter lookup module session watcher) \
	  $(addprefix kernel/statedump/,code dump files mounts threads writer) probes/patched/source \
	  $(patsubst $(TOP)/%.c,%,$(wildcard $(TOP)/probes/common/*.c))
COMMON := $(TRACER) $(addprefix tests/host/,shim/relay shim/runtime facts peek world)
CHECKED := $(COMMON) $(addprefix tests/host/,consumer timekeeper witness)

FLAGS := -std=gnu11 -D_GNU_SOURCE -g -Wall -Wshadow=compatible-local -Werror -MMD -MP \
	 -fno-strict-aliasing -fno-strict-overflow -fno-delete-null-pointer-checks -fno-pie
KERNEL = -include shim/kernel.h -I. -Ishim -I$(TOP)/kernel/include -I$(TOP)/kernel \
	 -I$(TOP) -I$(TOP)/arch/x86 -I$(OUT)/include
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: checked serializer scaling
checked: $(OUT)/property $(OUT)/samples $(OUT)/clocks
serializer scaling: %: $(OUT)/%
	@:

# Each header that the shim replaces is an empty file.
INCLUDERS := $(TRACER:%=$(TOP)/%.c) $(wildcard $(addprefix $(TOP)/,kernel/*.h kernel/*/*.h \
	     probes/common/*.h fs/path.h fs/mounts.h arch/x86/*.h kernel/include/linux/*.h kernel/include/trace/events/*.h))
$(OUT)/include/made: $(INCLUDERS)
	@mkdir -p $(@D)/trace/events
	@ln -sfnr $(TOP)/instrumentation $(@D)/trace/events/ltt
	@sed -n 's/^#include <\(.*\)>/\1/p' $^ | sort -u | \
		grep -vE 'ltt|^linux/(errno|limits|types)\.h|^asm/unistd\.h' | \
		while read -r name; do \
			[ -e $(@D)/$$name ] || install -D -m 644 /dev/null $(@D)/$$name; \
		done
	@touch $@

define compile
@mkdir -p $(@D)
@echo "  CC      host/$(@:$(OUT)/%=%)"
@$(CC) $(FLAGS) $(KERNEL) $1 -c -o $@ $<
endef

CHECK = -O0 $(SANITIZE) -DHOST_CHECKED -include witness.h
$(OUT)/checked/%.o: $(TOP)/%.c Makefile | $(OUT)/include/made
	$(call compile,$(CHECK))

$(OUT)/checked/tests/host/decode.o: KERNEL :=
$(OUT)/checked/tests/host/decode.o: CHECK := -O0 $(SANITIZE)

# As the kernel is compiled, which has no vector registers.
$(OUT)/fast/%.o: $(TOP)/%.c Makefile | $(OUT)/include/made
	$(call compile,-O2 $(if $(filter $*,$(TRACER)),-mgeneral-regs-only))

PROPERTY := $(CHECKED) $(addprefix tests/host/,decode expect property)
$(OUT)/property: $(PROPERTY:%=$(OUT)/checked/%.o)
	@$(CC) -no-pie $(SANITIZE) -o $@ $^ -lbabeltrace2

$(OUT)/samples: $(CHECKED:%=$(OUT)/checked/%.o) $(OUT)/checked/tests/host/samples.o
	@$(CC) -no-pie $(SANITIZE) -o $@ $^

CLOCKS := $(COMMON) $(addprefix tests/host/,clocks witness)
$(OUT)/clocks: $(CLOCKS:%=$(OUT)/checked/%.o)
	@$(CC) -no-pie $(SANITIZE) -o $@ $^

NATIVE := $(COMMON) bench/native
$(OUT)/serializer: $(NATIVE:%=$(OUT)/fast/%.o) $(OUT)/fast/bench/serializer.o
	@$(CC) -no-pie -o $@ $^

# lttctl's own writer of traces, whose ioctl() leads to the tracer.
RECORDER := bench/scaling_output $(addprefix tools/lttctl/,dir error no_compress shapes text trace \
	    trim util) $(patsubst $(TOP)/%.c,%,$(wildcard $(TOP)/lib/*.c))
$(RECORDER:%=$(OUT)/fast/%.o): KERNEL := -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 -iquote $(TOP) \
	-iquote $(TOP)/tools/lttctl -I$(TOP)/kernel/include/uapi
$(OUT)/scaling: $(patsubst %,$(OUT)/fast/%.o,$(NATIVE) $(RECORDER) bench/scaling)
	@$(CC) -no-pie -pthread -Wl,--wrap=ioctl -o $@ $^

# make MUTANT=FILE.c OF=kernel/buffer/stream FILE: the property test, with one file replaced.
ifdef MUTANT
$(MUTANT:.c=): $(MUTANT) $(patsubst %,$(OUT)/checked/%.o,$(filter-out $(OF),$(PROPERTY)))
	@$(CC) $(FLAGS) $(KERNEL) $(CHECK) -w -iquote $(TOP)/$(dir $(OF)) -no-pie -o $@ $^ -lbabeltrace2
endif

-include $(shell find $(OUT) -name '*.d' 2>/dev/null)
