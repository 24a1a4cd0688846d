// SPDX-License-Identifier: GPL-2.0
/*
 * The syscall pair as cheaply as a BPF ring buffer can record it: typed raw
 * tracepoints, records filled in place, no thread id and no wake-ups.
 */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include "record.h"

/* libbpf finds the field's offset in the running kernel's BTF. */
struct pt_regs {
	unsigned long ip;
} __attribute__((preserve_access_index));

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps");

__u64 lost;

static __always_inline void *reserve(__u64 size)
{
	void *record = bpf_ringbuf_reserve(&ring, size, 0);

	if (!record)
		__sync_fetch_and_add(&lost, 1);
	return record;
}

SEC("tp_btf/sys_enter")
int on_entry(const __u64 *args)
{
	struct entry_record *record = reserve(sizeof(*record));

	if (!record)
		return 0;
	record->time = bpf_ktime_get_ns() & ~TIME_OF_EXIT;
	record->ip = ((const struct pt_regs *)args[0])->ip;
	record->id = (__s64)args[1];
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	return 0;
}

SEC("tp_btf/sys_exit")
int on_exit(const __u64 *args)
{
	struct exit_record *record = reserve(sizeof(*record));

	if (!record)
		return 0;
	record->time = bpf_ktime_get_ns() | TIME_OF_EXIT;
	record->ret = (__s64)args[1];
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	return 0;
}

char program_license[] SEC("license") = "GPL";
