/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The host's mounts, and the true names that they give to files.
 *
 * A true name is the path by which process 1 reaches a file. If no mount of the
 * host's leads there, it is "<TYPE MAJOR:MINOR>/PATH", within the file system.
 */
#ifndef LTTREPORT_MOUNTS_H
#define LTTREPORT_MOUNTS_H

#include "input/event.h"

/* A file's place, as an event gives it. */
struct location {
	u32 dev;
	const char *type, *path;
};

struct mounts *mounts_new(void);
void mounts_free(struct mounts *mounts);

/* From a statedump_mount or an fs_attach. */
void mounts_add(struct mounts *mounts, const struct event *event);
void mounts_remove(struct mounts *mounts, int id);
void mounts_forget(struct mounts *mounts);

/* NULL if the host has no such mount. */
const char *mounts_point(const struct mounts *mounts, int id);

/*
 * Other names for a true name, for g_free(), or NULL: the one in angle brackets, which no
 * mount changes, and the one through the mount that shows most of its file system.
 */
char *mounts_device_name(const struct mounts *mounts, const char *name);
char *mounts_best_name(const struct mounts *mounts, const char *name);
/* If the file has several true names and @preferred is one of them, it is chosen. */
void mounts_name(struct mounts *mounts, GString *out, const struct location *location,
		 const char *preferred);

/*
 * Bind mounts give a file several true names. This lists each name of @from,
 * followed by what it becomes when the file is renamed to @to. The caller frees it.
 */
GPtrArray *mounts_aliases(struct mounts *mounts, const char *from, const char *to);
/* A directory that is renamed takes along the mounts of it and below it. */
void mounts_rename(struct mounts *mounts, const char *from, const char *to, bool exchange);

#endif /* LTTREPORT_MOUNTS_H */
