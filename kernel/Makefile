# SPDX-License-Identifier: GPL-2.0

ltt-top := $(srctree)/kernel/ltt
ltt-core :=
include $(ltt-top)/parts.mk

subdir-ccflags-y := $(ltt-includes)

# What the call sites need.
obj-y := builtin/entry.o builtin/flag.o builtin/tracepoints.o fs/argv.o fs/name.o fs/vector.o \
	 $(ltt-helpers) $(ltt-arch-builtin)

obj-$(CONFIG_LTT) += ltt.o
ltt-y := $(ltt-tracer) $(ltt-probes) probes/patched/source.o

$(addprefix $(obj)/,$(filter-out ltt.o,$(obj-y)) $(ltt-y)): $(ltt-generated)
