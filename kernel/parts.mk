# SPDX-License-Identifier: GPL-2.0
#
# What a build inside a patched kernel (kernel/Makefile) shares with one outside
# any kernel (Kbuild). The includer sets two paths from its own directory:
#
#   ltt-top    the directory that holds probes/, fs/ and arch/, absolute
#   ltt-core   that of this file, relative; empty, or ending in a slash

ltt-includes := -I$(ltt-top)/$(ltt-core) -I$(ltt-top) -I$(ltt-top)/arch/$(SRCARCH) \
		-I$(obj)/generated

ltt-tracer := $(addprefix $(ltt-core), \
	$(addprefix buffer/,channel.o clock.o crash.o read.o remote.o stream.o wakeup.o) \
	$(addprefix schema/,event.o identity.o labels.o metadata.o prototypes.o record.o \
			    stack.o syscalls.o) \
	$(addprefix peek/,build_id.o code.o holders.o symbols.o unwind.o) \
	$(addprefix session/,boot.o control.o filter.o lookup.o module.o sampler.o \
			     session.o stacks.o stopwatch.o trigger.o watcher.o \
			     $(if $(CONFIG_CGROUPS),cgroups.o)) \
	$(addprefix statedump/,code.o dump.o files.o inspect.o mountinfo.o mounts.o \
			       threads.o writer.o))
ltt-probes := $(addprefix probes/common/,code.o identity.o irq.o registers.o sched.o signal.o \
	sites.o syscall.o waits.o $(if $(CONFIG_MODULES),modules.o) \
	$(if $(CONFIG_BLOCK),block.o) $(if $(CONFIG_CGROUPS),cgroup.o) $(if $(CONFIG_NET),net.o))

# What prepares the arguments of some tracepoints: fs/ and not the tracer has it.
ltt-helpers := $(addprefix fs/,mounts.o path.o walk.o wanted.o \
	$(if $(CONFIG_NET),endpoints.o socket.o) $(if $(CONFIG_IO_URING),uring.o))

# This sets ltt-unistd: for each ABI, the header that numbers its syscalls. It
# may also set ltt-arch-builtin.
include $(ltt-top)/arch/$(SRCARCH)/Makefile

ltt-cppflags = $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(ltt-includes)

filechk_ltt_names = $(CONFIG_SHELL) $(ltt-top)/$(ltt-core)schema/syscall-names.sh \
	'$(ltt-unistd)' $(CPP) $(ltt-cppflags)

cmd_ltt_features = mkdir -p $(@D); $(CONFIG_SHELL) $(ltt-top)/$(ltt-core)features.sh \
	$(CC) $(ltt-cppflags) $(KBUILD_CFLAGS) >$@

$(obj)/generated/syscall_names.h: FORCE
	$(call filechk,ltt_names)

$(obj)/generated/ltt_features.h: $(ltt-top)/$(ltt-core)features.sh \
		$(objtree)/include/generated/utsrelease.h $(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,ltt_features)

ltt-generated := $(obj)/generated/syscall_names.h $(obj)/generated/ltt_features.h
targets += generated/ltt_features.h
clean-files += generated
