/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The control interface of the ltt tracer: ioctls on /dev/ltt.
 *
 * Opening the device needs CAP_PERFMON or CAP_SYS_ADMIN in the initial user
 * namespace (else EACCES), and a kernel whose tracing is not locked down (else
 * EPERM, which starting, choosing events and dumping also give after a later
 * lockdown). An open file holds at most one session, until its last close.
 *
 * Every structure has the same layout for 32-bit and 64-bit callers. Reserved
 * fields and unknown flags must be zero (else EINVAL), and a request of another
 * size is another request (ENOTTY).
 */
#ifndef _UAPI_LINUX_LTT_H
#define _UAPI_LINUX_LTT_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* Rises when requests or flags are added. None is ever removed. */
#define LTT_API_VERSION		3

#define LTT_NAME_SIZE		64
#define LTT_MARK_SIZE		4096
#define LTT_EVENTS_MAX		256

#define LTT_SUBBUF_SIZE_MIN	(16U << 10)
#define LTT_SUBBUF_SIZE_MAX	(8U << 20)
#define LTT_SUBBUFS_MIN		2
#define LTT_SUBBUFS_MAX		65536

/* All sessions together may hold one part in this many of the machine's RAM. */
#define LTT_MEMORY_SHARE	4

struct ltt_info {
	__u32 version;		/* LTT_API_VERSION */
	__u32 nr_cpus;		/* CPU numbers are below this */
	__u32 nr_events;
	__u32 nr_syscalls;	/* of all ABIs together */
	__u32 nr_sessions;
	__u32 flags;
	__u64 memory_limit;	/* bytes */
	__u64 memory_used;
};

#define LTT_INFO_BOOT_SESSION	(1U << 0)	/* one waits for LTT_IOC_ADOPT */
#define LTT_INFO_STOCK		(1U << 1)	/* the kernel does not have ltt's patches */
/* While a session exists: the clock source cannot be read inline, so events cost more. */
#define LTT_INFO_SLOW_CLOCK	(1U << 2)

struct ltt_event_info {
	__u32 index;		/* in: below nr_events, else ENOENT */
	__u32 flags;
	char name[LTT_NAME_SIZE];
	char description[128];
	char fields[512];	/* "name:type name:type ..." */
};

#define LTT_EVENT_DEFAULT	(1U << 0)	/* in the default set */
#define LTT_EVENT_STATEDUMP	(1U << 1)	/* written by LTT_IOC_DUMP */
/* Why this kernel cannot give the event. It is then not in the default set. */
#define LTT_EVENT_NEEDS_PATCHES	(1U << 2)	/* only a patched kernel has it */
#define LTT_EVENT_NO_HOOK	(1U << 3)	/* a hook is absent, or failed its check */
#define LTT_EVENT_UNAVAILABLE	(LTT_EVENT_NEEDS_PATCHES | LTT_EVENT_NO_HOOK)

struct ltt_syscall_info {
	__u32 index;		/* in: below nr_syscalls, else ENOENT */
	__s32 id;
	char abi[16];
	char name[LTT_NAME_SIZE];
};

struct ltt_mark {
	__u64 text;		/* pointer to a string below LTT_MARK_SIZE */
	__u64 reserved;
};

struct ltt_config {
	char name[LTT_NAME_SIZE];
	__u32 subbuf_size;	/* a multiple of 4096 */
	__u32 nr_subbufs;	/* per CPU */
	__u32 flags;
	__u32 context;
	__u64 reserved[2];
};

#define LTT_SESSION_FLIGHT	(1U << 0)	/* overwrite the oldest packet */
#define LTT_SESSION_NO_ARGV	(1U << 1)	/* leave fs_exec's argv empty */
#define LTT_SESSION_FOLLOW	(1U << 2)	/* LTT_RULE_PID takes in descendants */

#define LTT_CONTEXT_TID		(1U << 0)
#define LTT_CONTEXT_PID		(1U << 1)
#define LTT_CONTEXT_COMM	(1U << 2)
#define LTT_CONTEXT_UID		(1U << 3)
#define LTT_CONTEXT_CGROUP	(1U << 4)

/* Bit N % 64 of bits[N / 64] stands for the event of index N. */
struct ltt_event_set {
	__u64 bits[LTT_EVENTS_MAX / 64];
};

/*
 * A filter, a trigger or a request for stacks.
 *
 * A task passes the filter if it matches one rule of each of the
 * first three types that is in use. There may be LTT_RULE_VALUES_MAX uids, and
 * as many cgroups (else ENOSPC). If a cgroup is removed and another is made at
 * its path, the rule passes to the new one.
 */
struct ltt_rule {
	__u32 type;
	__u32 reserved;
	__u64 value;
};

#define LTT_RULE_VALUES_MAX	16

#define LTT_RULE_PID		1	/* a process (or ESRCH) */
#define LTT_RULE_UID		2	/* a real uid */
#define LTT_RULE_CGROUP		3	/* the subtree of an open cgroup2 directory (or EBADF) */
#define LTT_RULE_SYSCALL	4	/* index of a syscall to keep (or ENOENT) */
#define LTT_RULE_SLOW		5	/* trigger on a syscall of this many ns or more */
#define LTT_RULE_SLOW_SYSCALL	6	/* index of a syscall to limit that trigger to */
#define LTT_RULE_KILLED		7	/* trigger on death by this signal; 0 for any */
/* From version 3. */
#define LTT_RULE_LOOP		8	/* trigger on this many ns between two waits of a thread */
#define LTT_RULE_LOOP_SYSCALL	9	/* index of a syscall that is such a wait */
/* The events named stack_* are written only as these ask. */
#define LTT_RULE_PROFILE	10	/* sample each CPU this many times a second */
#define LTT_RULE_PROFILE_NMI	11	/* 0: by its cycle counter (or starting gives ENODEV) */
#define LTT_RULE_STACK_SWITCH	12	/* 0: record a stack whenever a thread leaves its CPU */
#define LTT_RULE_STACK_SYSCALL	13	/* index of a syscall at whose entry to record one */
#define LTT_RULE_STACK_SLOW	14	/* record one after a syscall of this many ns or more */
#define LTT_RULE_STACK_DEPTH	15	/* bytes of a user stack to search; a multiple of 8 */
/* Only for the metadata: the ns from a syscall's exit event to an entry that follows at once. */
#define LTT_RULE_SYSCALL_BIAS	16

#define LTT_SYSCALL_BIAS_MAX	100000
#define LTT_PROFILE_HZ_MAX	10000
#define LTT_STACK_DEPTH_DEFAULT	1024
#define LTT_STACK_DEPTH_MAX	65536

/* The longest threshold of any rule: one hour. */
#define LTT_SLOW_NS_MAX		(3600ULL * 1000000000)

struct ltt_trigger {
	__u32 type;		/* LTT_RULE_SLOW, LTT_RULE_LOOP or LTT_RULE_KILLED */
	__s32 tid;
	__u64 time;		/* CLOCK_MONOTONIC, ns */
	__u64 value;		/* the duration in ns, or the signal */
};

/* With a size that is too small: ENOSPC. */
struct ltt_buffer {
	__u64 data;		/* pointer */
	__u64 size;
};

/*
 * Without LTT_SESSION_FLIGHT, seq is 0. The CPU's oldest unread packet is
 * copied and its sub-buffer freed; EAGAIN if there is none.
 *
 * With it, reading frees nothing. A seq of 0 asks for the newest packet, which
 * if still open is copied as if it closed now (EAGAIN if there is none). Any
 * other asks for that closed packet; ESTALE if it has been overwritten.
 */
struct ltt_read {
	__u64 data;		/* pointer to at least subbuf_size bytes */
	__u32 size;
	__u32 cpu;
	__u64 seq;
};

/* Write the CPU's oldest unread packet to a regular file (else ESPIPE), and free its sub-buffer. */
struct ltt_save {
	__u32 cpu;
	__s32 fd;
	__u64 offset;		/* in the file */
	__u64 lost_earlier;	/* to take off the packet's events_discarded */
};

/* While the session runs, the figures may be of slightly different moments. */
struct ltt_stats {
	__u32 cpu;		/* in */
	__u32 reserved;
	__u64 events;		/* written to the buffer */
	__u64 lost;
	__u64 lost_nested;	/* those of lost that interrupted another's write */
	__u64 bytes;		/* written to the buffer, headers included */
	__u64 bytes_held;	/* of the buffer's capacity, now */
};

#define LTT_FLUSH_EMPTY		(1U << 0)	/* packets without events too */

#define LTT_IOC_MAGIC		0xbf

/* These need no session. */
#define LTT_IOC_INFO		_IOR(LTT_IOC_MAGIC, 0x00, struct ltt_info)
#define LTT_IOC_EVENT_INFO	_IOWR(LTT_IOC_MAGIC, 0x01, struct ltt_event_info)
#define LTT_IOC_SYSCALL_INFO	_IOWR(LTT_IOC_MAGIC, 0x02, struct ltt_syscall_info)
/* Fire the mark event. Returns 1 if some tracer listens to it, else 0. */
#define LTT_IOC_MARK		_IOW(LTT_IOC_MAGIC, 0x03, struct ltt_mark)

/*
 * Give the file a session (EBUSY if it has one): a new one, stopped and with
 * no events, or the one begun at boot (ENOENT if there is none), whose settings
 * are returned. E2BIG if the buffers would pass memory_limit, ENOMEM if that
 * much is not free; a session from boot then goes on waiting. The calling process
 * becomes the session's consumer, whose own syscalls and faults are not recorded.
 */
#define LTT_IOC_CREATE		_IOW(LTT_IOC_MAGIC, 0x10, struct ltt_config)
#define LTT_IOC_ADOPT		_IOR(LTT_IOC_MAGIC, 0x11, struct ltt_config)

/* The rest fail with ENXIO on a file without a session. */

/* Only before the first start (else EBUSY). Triggers need LTT_SESSION_FLIGHT. */
#define LTT_IOC_ADD_RULE	_IOW(LTT_IOC_MAGIC, 0x20, struct ltt_rule)
/* At any time. Events that are LTT_EVENT_UNAVAILABLE are left out of the set. */
#define LTT_IOC_SET_EVENTS	_IOW(LTT_IOC_MAGIC, 0x21, struct ltt_event_set)
#define LTT_IOC_GET_EVENTS	_IOR(LTT_IOC_MAGIC, 0x22, struct ltt_event_set)
/* Start or resume; stop or pause, which closes every packet. Else EALREADY. */
#define LTT_IOC_START		_IO(LTT_IOC_MAGIC, 0x23)
#define LTT_IOC_STOP		_IO(LTT_IOC_MAGIC, 0x24)
/*
 * Close the open packets, so that they can be read; the argument is a set of
 * LTT_FLUSH_ flags. A full buffer is left alone. In a stopped session, losses
 * that no packet has reported yet get an empty packet: so to finish, stop, read
 * everything, flush, and read again. Not for LTT_SESSION_FLIGHT (EINVAL).
 * A nohz_full CPU is never interrupted for this: if it is in the kernel, it
 * closes its packet itself, before its next event.
 */
#define LTT_IOC_FLUSH		_IO(LTT_IOC_MAGIC, 0x25)
/* Returns the packet's size. poll() gives POLLIN while there is one unread. */
#define LTT_IOC_READ		_IOW(LTT_IOC_MAGIC, 0x26, struct ltt_read)
/*
 * The CTF metadata, from the first start on (else ENODATA), and new after a
 * change of events. Returns its length; with a size of 0, only that. The text
 * ends with the env block, whose last three bytes are "};\n".
 */
#define LTT_IOC_METADATA	_IOW(LTT_IOC_MAGIC, 0x27, struct ltt_buffer)
/*
 * Write a state dump, as the packets of one stream, to the descriptor that is
 * the argument; nothing if no statedump event is enabled. Returns the number of
 * events, or write()'s error. It may take seconds, during which other threads
 * can use the session. From the first start on (else ENODATA).
 */
#define LTT_IOC_DUMP		_IO(LTT_IOC_MAGIC, 0x28)
#define LTT_IOC_STATS		_IOWR(LTT_IOC_MAGIC, 0x29, struct ltt_stats)
/*
 * Fetch the trigger that fired (EAGAIN if none; poll() gives POLLPRI), and arm
 * the triggers again.
 */
#define LTT_IOC_TRIGGER		_IOR(LTT_IOC_MAGIC, 0x2a, struct ltt_trigger)
/*
 * From version 2, and not for LTT_SESSION_FLIGHT (EINVAL): what LTT_IOC_READ and
 * write() would do, with one copy less. The first fetches the header of the oldest
 * unread packet of the CPU in cpu_id. Both give EAGAIN if there is none. If the
 * second fails with write()'s error, the packet stays unread, and a part of it may
 * be in the file. Threads can use these, and LTT_IOC_READ, for several CPUs at once.
 *
 * To look at the events in between, mmap() the CPU's buffer with PROT_READ, at the
 * offset of the CPU's number of pages. Packet N is in sub-buffer (N - 1) % nr_subbufs.
 * A machine whose caches could make the mapping stale gives ENODEV.
 */
#define LTT_IOC_PEEK		_IOWR(LTT_IOC_MAGIC, 0x2b, struct ltt_packet)
#define LTT_IOC_SAVE		_IOW(LTT_IOC_MAGIC, 0x2c, struct ltt_save)

#define LTT_PACKET_MAGIC	0xc1fc1fc1U
#define LTT_STREAM_STATEDUMP	0xffffffffU

/* The start of every packet, in the kernel's byte order. */
struct ltt_packet {
	/* CTF's packet header */
	__u32 magic;
	__u32 stream_id;		/* 0 */
	__u32 stream_instance_id;	/* the CPU, or LTT_STREAM_STATEDUMP */
	__u32 event_count;
	/* CTF's packet context */
	__u64 timestamp_begin;
	__u64 timestamp_end;
	__u64 events_discarded;		/* in this stream, before timestamp_begin */
	__u64 packet_seq_num;		/* from 1 */
	__u32 content_size;		/* bits */
	__u32 packet_size;		/* the same: there is no padding */
	__u32 cpu_id;
	__s32 start_tid;		/* running at timestamp_begin */
};

/*
 * How to find a flight recorder in a memory dump.
 *
 * The metadata and each CPU's buffer are objects of scattered pages. An index
 * page lists some pages of one object; it is known by its magic and by holding
 * its own address. Addresses are physical unless noted.
 *
 * A sub-buffer holds a packet if it starts with LTT_PACKET_MAGIC. One whose
 * content_size is 0 was still open: it ends at byte *pos - base of the buffer
 * and at time *time, and has (__u32)(*events - event_count) events.
 */
#define LTT_CRASH_MAGIC		"ltt crash index"
#define LTT_CRASH_METADATA	0xffffffffU

struct ltt_crash_index {
	char magic[16];
	__u64 self;
	__u8 session[16];	/* session_uuid in the metadata */
	__u32 object;		/* a CPU, or LTT_CRASH_METADATA */
	__u32 page_size;
	__u64 size;		/* of the object, in bytes */
	__u32 first;		/* pages[0] is this page of the object */
	__u32 count;
	/* For a CPU's buffer */
	__u32 subbuf_size;
	__u32 word_size;	/* bytes in *pos */
	__u64 base;		/* virtual address of the buffer */
	__u64 pos;
	__u64 time;		/* address of a __u64 */
	__u64 events;		/* address of a __u64 */
	__u64 pages[];
};

#endif /* _UAPI_LINUX_LTT_H */
