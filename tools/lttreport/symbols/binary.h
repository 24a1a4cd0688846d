/* SPDX-License-Identifier: GPL-2.0 */
/* An ELF file on this machine, read through libdw: its functions, lines and unwind tables. */
#ifndef LTTREPORT_BINARY_H
#define LTTREPORT_BINARY_H

#include "util.h"

#define BUILD_ID_MAX	32

/* What the trace says of a file. */
struct fingerprint {
	u8 build_id[BUILD_ID_MAX];
	unsigned int build_id_size;
	s64 size, mtime;	/* these count only if there is no build id */
};

/* How to get from a frame to its caller's. Offsets are from the caller's stack pointer. */
struct frame_rule {
	enum {
		RULE_NONE,	/* there is no table for this code */
		RULE_STEP,
		RULE_OUTERMOST,
		RULE_OBSCURE,	/* it takes registers that are not recorded */
	} kind;
	bool from_fp;		/* @frame_size counts from that register, and else from sp */
	bool return_saved;	/* else it is in the link register */
	enum { FP_SAME, FP_SAVED, FP_LOST } fp;
	s64 frame_size, return_offset, fp_offset;
};

struct binary;

/*
 * NULL if @path is not that file; *@differs is then set if it is another one. @debug_path lists
 * the directories of separate debug files, as libdw takes them. The result is never freed.
 */
struct binary *binary_open(const char *path, const struct fingerprint *wanted,
			   const char *debug_path, bool *differs);

/* From an offset in the file to the address that the rest take. False if it is in no segment. */
bool binary_address(const struct binary *binary, u64 offset, u64 *address);
/* Demangled and interned, or NULL. */
const char *binary_function(struct binary *binary, u64 address, u64 *start);
/* Interned, or NULL. */
const char *binary_source(const struct binary *binary, u64 address, int *line);
struct frame_rule binary_rule(const struct binary *binary, u64 address);

#endif /* LTTREPORT_BINARY_H */
