/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_CHUNK_H
#define LTTREPORT_CHUNK_H

#include "util.h"

#define MAX_CPUS	8192

/* A directory with a metadata file: a whole trace, or a part of a rotated one. */
struct chunk {
	char *path;
	GHashTable *env;
	bool lttng;
	const char *session;	/* the same for the chunks of one trace */
	u64 begin;
};

/* NULL if it is no kernel trace. @problem is why, or NULL for a sound one of another kind. */
struct chunk *chunk_open(const char *path, const char **problem);
void chunk_free(struct chunk *chunk);
/* The names of its stream files. */
GPtrArray *chunk_streams(const struct chunk *chunk);
bool chunk_stream_cpu(const char *name, int *cpu);
/* "" if there is no such key. */
const char *chunk_env(const struct chunk *chunk, const char *key);
s64 chunk_env_int(const struct chunk *chunk, const char *key);

#endif /* LTTREPORT_CHUNK_H */
