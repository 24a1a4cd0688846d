/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_CHUNK_H
#define LTTREPORT_CHUNK_H

#include "native/packets.h"

#define MAX_CPUS	8192

/* One of the stream files of ltt's chunk. */
struct chunk_file {
	struct mapped_file *mapping;
	struct summary summary;
};

/* Otherwise it is the state dump's. */
static inline bool file_is_cpu(const struct chunk_file *file)
{
	return file->mapping->name.id != LTT_STREAM_STATEDUMP;
}

/* A directory with a metadata file: a whole trace, or a part of a rotated one. */
struct chunk {
	char *path;
	GHashTable *env;
	size_t env_offset;	/* of that block in the metadata */
	GHashTable *prototypes;	/* more of the env, which chunks share */
	bool lttng;
	const char *session;	/* the same for the chunks of one trace */
	u64 begin, end;
	u64 first_end;		/* of the CPU whose stream ends first; 0 for LTTng */
	GPtrArray *strays;	/* the names of files that are no part of it */

	/* Only LTTng's has these: */
	GPtrArray *streams;	/* their names */
	const char *view;	/* what libbabeltrace2 must open in place of the path, or NULL */

	/* Only ltt's has these: */
	GArray *files;
	struct checksums checksums;
	enum seal seal;
	const struct layout *layout;	/* NULL if the metadata is damaged */
	const char *layout_problem;
	unsigned int readings;		/* so far, if it is read live */
};

#define for_each_file(pos, chunk)						\
	for (struct chunk_file *(pos) = (struct chunk_file *)(chunk)->files->data;	\
	     (pos) && (pos) < (struct chunk_file *)(chunk)->files->data + (chunk)->files->len; \
	     (pos)++)

/* NULL if it is no kernel trace. @problem is why, or NULL for a sound one of another kind. */
struct chunk *chunk_open(const char *path, const char **problem);
/* One without files, for a session that is read live. @name is for messages. */
struct chunk *chunk_of_session(const char *name, const char *metadata);
void chunk_free(struct chunk *chunk);
/* Whether @directory has a metadata file in CTF, from any tracer. */
bool is_chunk(const char *directory);
/* Whether it has any file called metadata. A recorder that deletes a chunk deletes that first. */
bool has_metadata(const char *directory);
/* "" if there is no such key. */
const char *chunk_env(const struct chunk *chunk, const char *key);
s64 chunk_env_int(const struct chunk *chunk, const char *key);
/* In ns since 1970, when the clock of ltt's chunk read 0. It wraps if the metadata is absurd. */
u64 chunk_epoch(const struct chunk *chunk);
/* That of a syscall that names none. It is interned. */
const char *chunk_abi(const struct chunk *chunk);

#endif /* LTTREPORT_CHUNK_H */
