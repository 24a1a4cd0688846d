/* SPDX-License-Identifier: GPL-2.0 */
/* The names that lttctl gives to what it writes. Anything else in an output is not ours. */
#ifndef LTT_LIB_NAMES_H
#define LTT_LIB_NAMES_H

#include <stdbool.h>
#include <stdint.h>

#define NAME_METADATA		"metadata"
#define NAME_STATE		"state"
/* Readers skip hidden files. */
#define NAME_NEW_METADATA	".metadata"
#define NAME_CHECKSUMS		".checksums"
/* lttreport adds these two. They are deleted with the trace. */
#define NAME_INDEX		".index"
#define NAME_FILES_INDEX	NAME_INDEX "-files"

/* It follows the name of a stream. */
#define SUFFIX_COMPRESSED	".packed.zst"

/* A number follows each of these. */
#define PREFIX_CPU		"cpu"
#define PREFIX_CHUNK		"chunk-"
#define PREFIX_SNAPSHOT		"snapshot-"

/* What the name of a stream's file says. */
struct stream_name {
	uint32_t id;		/* the CPU, or LTT_STREAM_STATEDUMP */
	bool compressed;
};

/* Returns whether @name is that of a stream. */
bool name_parse_stream(const char *name, struct stream_name *stream);
bool name_is_stream(const char *name);

/* Whether it is that of a chunk's or a snapshot's directory. */
bool name_is_subtrace(const char *name);

#endif
