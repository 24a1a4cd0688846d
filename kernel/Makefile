# SPDX-License-Identifier: GPL-2.0

ltt-src := $(srctree)/kernel/ltt

subdir-ccflags-y := -I$(ltt-src) -I$(ltt-src)/arch/$(SRCARCH) -I$(obj)

# What the call sites need, and what needs symbols that are not exported.
obj-y := flag.o task.o tracepoints.o fs/argv.o fs/path.o
obj-$(CONFIG_NET) += fs/socket.o
obj-$(CONFIG_IO_URING) += fs/uring.o

obj-$(CONFIG_LTT) += ltt.o
ltt-y := boot.o channel.o clock.o control.o crash.o dump.o event.o filter.o \
	 metadata.o read.o record.o session.o stream.o syscalls.o trigger.o
ltt-y += fs/dump.o
ltt-y += probes/irq.o probes/labels.o probes/module.o probes/sched.o \
	 probes/signal.o probes/sites.o probes/statedump.o probes/syscall.o
ltt-$(CONFIG_BLOCK) += probes/block.o
ltt-$(CONFIG_CGROUPS) += probes/cgroup.o
ltt-$(CONFIG_NET) += probes/net.o

# This sets ltt-unistd: for each ABI, the header that numbers its syscalls.
include $(ltt-src)/arch/$(SRCARCH)/Makefile

filechk_syscall_names = $(CONFIG_SHELL) $(ltt-src)/syscall-names.sh '$(ltt-unistd)' \
	$(CPP) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(subdir-ccflags-y)

$(obj)/syscall_names.h: FORCE
	$(call filechk,syscall_names)

$(obj)/syscalls.o: $(obj)/syscall_names.h
clean-files := syscall_names.h
