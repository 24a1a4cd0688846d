# SPDX-License-Identifier: GPL-2.0
#
# ltt.ko for a kernel that is already built, from its headers:
#
#   make -C /lib/modules/$(uname -r)/build M=$PWD modules

ltt-top := $(abspath $(src))
ltt-core := kernel/

# "make clean" reads this file without the kernel's configuration.
ifdef CONFIG_MODULES
ifeq ($(CONFIG_LTT),y)
$(error ltt is built into this kernel (CONFIG_LTT=y), so it needs no module)
endif
ifndef CONFIG_RELAY
$(error ltt needs relay buffers, which this kernel lacks; use a kernel with CONFIG_RELAY=y)
endif
ifndef CONFIG_TRACEPOINTS
$(error ltt needs tracepoints, which this kernel lacks; use a kernel with CONFIG_FTRACE=y and CONFIG_FTRACE_SYSCALLS=y)
endif
ifndef CONFIG_GLOB
$(error ltt needs glob_match(), which this kernel lacks; use a kernel with CONFIG_GLOB=y)
endif
ifeq ($(CONFIG_LTT_TRACEPOINTS)$(CONFIG_X86_64)$(CONFIG_ARM64),)
$(error without its patches, ltt runs on x86-64 and arm64 only; see docs/own-kernel.md)
endif
endif

include $(ltt-top)/kernel/parts.mk

obj-m := ltt.o
ltt-y := ltt-tracer.o ltt-probes.o ltt-source.o

# The kernel's own headers come first, so a patched kernel's events are recorded
# as that kernel declares them. The interface to user space is always ours.
ccflags-y := $(ltt-includes) -I$(ltt-top)/kernel/include \
	     -include $(ltt-top)/kernel/include/uapi/linux/ltt.h
# Function hooks call into the module, so it must not be hooked itself.
ccflags-remove-y := $(CC_FLAGS_FTRACE)

ifdef CONFIG_LTT_TRACEPOINTS
ltt-source := probes/patched/source.o
else
ccflags-y += -DLTT_OWN_TRACEPOINTS
ltt-source := $(ltt-helpers) \
	$(addprefix probes/stock/hooks/,btf.o entry.o return.o symbol.o verify.o) \
	$(addprefix probes/stock/,call.o descriptor.o exec.o io.o ipc.o mode.o mount.o open.o \
		path.o sites.o source.o stat.o syscall.o thread.o $(if $(CONFIG_AIO),aio.o) \
		$(if $(CONFIG_NET),datagram.o net.o) $(if $(CONFIG_IO_URING),uring.o))
endif

# DKMS builds this on the user's machine, for each new kernel, and a compiler
# spends most of its time on the kernel's headers. So each of the three parts is
# compiled as one file. Static names must be unique within a part.
filechk_ltt_part = printf '\043include "%s"\n' $(patsubst %.o,$(ltt-top)/%.c,$($(basename $(@F))))

$(addprefix $(obj)/,$(ltt-y:.o=.c)): FORCE
	$(call filechk,ltt_part)

clean-files += $(ltt-y:.o=.c)

# Where a patched kernel has the lists of events.
$(obj)/generated/trace/events/ltt/all.h:
	@mkdir -p $(obj)/generated/trace/events
	@ln -sfn $(ltt-top)/instrumentation $(@D)

$(addprefix $(obj)/,$(ltt-y)): $(ltt-generated) | $(obj)/generated/trace/events/ltt/all.h
