# SPDX-License-Identifier: GPL-2.0
# Syscall names, from the headers that this kernel generates for user space.

quiet_cmd_ltt_names = GEN     $@
      cmd_ltt_names = sed -n -e '/__NR_syscalls/d' \
	-e 's/^.define __NR_\([^ ]*\) \(.*\)/{ \2, "\1" },/p' $< > $@

ltt-names := $(foreach abi, 64 32 x32, names_$(abi).h)
targets += $(ltt-names)

$(obj)/names_%.h: arch/x86/include/generated/uapi/asm/unistd_%.h FORCE
	$(call if_changed,ltt_names)

$(obj)/arch/x86/syscalls.o: $(addprefix $(obj)/, $(ltt-names))
