/* SPDX-License-Identifier: GPL-2.0 */
/* One CTF trace, opened by libbabeltrace2, whose streams are read at will. */
#ifndef LTTREPORT_SOURCE_H
#define LTTREPORT_SOURCE_H

#include <babeltrace2/babeltrace.h>

#include "util.h"

struct source;

/*
 * @paths ends with NULL. Of several directories with one UUID, the library joins
 * the streams. On failure these give NULL and -1, and source_error() has the cause.
 */
struct source *source_open(const char *const *paths);
/* The next messages, which the caller must put; 0 at the stream's end. */
int source_read(struct source *source, unsigned int stream,
		bt_message_array_const *messages);
unsigned int source_nr_streams(const struct source *source);
void source_close(struct source *source);
const char *source_error(void);

/* The text of metadata that LTTng has wrapped in packets, or NULL. */
char *source_metadata(const char *path);
/* Whether the metadata in @directory is CTF 2, as LTTng writes from version 2.15. */
bool source_is_ctf2(const char *directory);
/* Adds the env of such a trace, with a "uuid" for its session. Returns NULL, or why not. */
const char *source_read_ctf2_env(const char *directory, GHashTable *env);
/* In ns since the epoch; false if there are no packets. */
bool source_range(const char *const *paths, s64 *begin, s64 *end);

#endif /* LTTREPORT_SOURCE_H */
