// SPDX-License-Identifier: GPL-2.0
/* A rename or a deletion reaches a file under each name that the host's mounts give it. */
#include "file.h"
#include "mounts.h"
#include "path.h"
#include "renames.h"

void follow_deletion(struct model *model, const char *name)
{
	g_autoptr(GPtrArray) pairs = path_start(name) ? mounts_aliases(model->mounts, name, name) :
							NULL;

	for (unsigned int i = 0; pairs && i < pairs->len; i += 2)
		inodes_delete(model->inodes, pairs->pdata[i]);
}

struct remount {
	const struct mounts *mounts;
	GHashTable *file_systems;	/* those that it touches, each as "<TYPE DEVICE>/" */
};

static char *name_by_device(void *data, const char *name)
{
	struct remount *remount = data;
	char *other = mounts_device_name(remount->mounts, name);
	const char *start = other ? path_start(other) : NULL;

	/* A FUSE file system chooses its own type, which may not look like one. */
	if (start)
		g_hash_table_add(remount->file_systems, g_strndup(other, start + 1 - other));
	return other;
}

static char *name_by_mount(void *mounts, const char *name)
{
	return mounts_best_name(mounts, name);
}

/* The files below the old and the new place lose their paths, and take those that are left. */
void follow_mount(struct model *model, const struct event *event)
{
	g_autoptr(GHashTable) touched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autofree char *from = g_strdup(mounts_point(model->mounts, event_int(event, F_id)));
	const char *const points[] = {
		from ?: "", event_int(event, F_host) ? event_string(event, F_filename) : ""
	};
	struct remount remount = { model->mounts, touched };
	GHashTableIter iter;
	char *top;

	/* A mount on the root hides nothing from those who are already there. */
	for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
		if (points[i][0] == '/' && points[i][1])
			inodes_rename_each(model->inodes, points[i], name_by_device, &remount);

	if (event->type == EV_fs_attach)
		mounts_add(model->mounts, event);
	else
		mounts_remove(model->mounts, event_int(event, F_id));

	for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
		g_free(name_by_device(&remount, points[i]));
	g_hash_table_iter_init(&iter, touched);
	while (g_hash_table_iter_next(&iter, (void **)&top, NULL))
		inodes_rename_each(model->inodes, top, name_by_mount, model->mounts);
}

void follow_rename(struct model *model, const char *from, const char *to, bool exchange)
{
	g_autoptr(GPtrArray) pairs = NULL;

	/* A rename onto another link to the same file does nothing. */
	if (!path_start(from) || !path_start(to) || !strcmp(from, to) ||
	    inodes_are_linked(model->inodes, from, to))
		return;
	pairs = mounts_aliases(model->mounts, from, to);
	if (exchange)
		g_ptr_array_extend_and_steal(pairs, mounts_aliases(model->mounts, to, from));
	else
		follow_deletion(model, to);
	inodes_rename(model->inodes, pairs);
	mounts_rename(model->mounts, from, to, exchange);
}
