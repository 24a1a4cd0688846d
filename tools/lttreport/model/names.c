// SPDX-License-Identifier: GPL-2.0
/* Keeps what fs_place and fs_resolved have said, until the event that they are about. */
#include "file.h"
#include "mounts.h"
#include "names.h"
#include "path.h"
#include "renames.h"

struct lookups {
	bool placed, host, deleted;
	u32 dev;
	char *type, *path;
	char *resolved[2];	/* the latest last */
	unsigned int nr_resolved;
};

struct names {
	GHashTable *by_thread;
	unsigned int count;	/* of those, which is nearly always 0 */
	GString *scratch;
};

static void lookups_free(void *data)
{
	struct lookups *lookups = data;

	g_free(lookups->type);
	g_free(lookups->path);
	g_free(lookups->resolved[0]);
	g_free(lookups->resolved[1]);
	g_free(lookups);
}

struct names *names_new(void)
{
	struct names *names = g_new0(struct names, 1);

	names->by_thread = g_hash_table_new_full(NULL, NULL, NULL, lookups_free);
	names->scratch = g_string_new(NULL);
	return names;
}

void names_free(struct names *names)
{
	g_hash_table_unref(names->by_thread);
	g_string_free(names->scratch, true);
	g_free(names);
}

static struct lookups *lookups_find(const struct model *model, const struct thread *thread)
{
	return model->names->count ? g_hash_table_lookup(model->names->by_thread, thread) : NULL;
}

static struct lookups *lookups_get(struct model *model, const struct thread *thread)
{
	if (!lookups_find(model, thread))
		model->names->count += g_hash_table_insert(model->names->by_thread, (void *)thread,
							   g_new0(struct lookups, 1));
	return lookups_find(model, thread);
}

void names_forget(struct model *model, const struct thread *thread)
{
	if (lookups_find(model, thread))
		model->names->count -= g_hash_table_remove(model->names->by_thread, thread);
}

const char *names_full(struct model *model, const struct thread *thread, const struct event *event)
{
	const struct lookups *lookups = lookups_find(model, thread);
	const char *seen = event_string(event, F_filename);
	GString *name = model->names->scratch;

	if (!model->trace->has[EV_fs_place] && thread && thread->root_unknown && *seen == '/') {
		g_string_printf(name, "<root ?>%s", seen);
		return name->str;
	}
	if (!lookups || !lookups->placed || lookups->host)
		return seen;
	mounts_name(model->mounts, name,
		    &(struct location){ lookups->dev, lookups->type, lookups->path }, seen);
	if (lookups->deleted && name->len)
		g_string_append(name, DELETED_SUFFIX);
	return name->str;
}

bool names_deleted(const struct model *model, const struct thread *thread)
{
	const struct lookups *lookups = lookups_find(model, thread);

	return lookups && lookups->placed && lookups->deleted;
}

const char *names_resolved(const struct model *model, const struct thread *thread,
			   const struct event *event, enum field field)
{
	const struct lookups *lookups = lookups_find(model, thread);
	const unsigned int needed = event->type == EV_fs_rename ? 2 : 1;
	const char *name;

	switch (event->type) {
	case EV_fs_link:
		if (field == F_old_name)
			return NULL;
		break;
	case EV_fs_lookup:
	case EV_fs_unlink:
	case EV_fs_rmdir:
	case EV_fs_mkdir:
	case EV_fs_symlink:
	case EV_fs_rename:
	case EV_net_bind:
		break;
	default:
		return NULL;
	}
	/* A call that failed may have given up at any of its look-ups. */
	if (!lookups || lookups->nr_resolved < needed ||
	    (lookups->nr_resolved > needed && event_int(event, F_ret)))
		return NULL;
	name = lookups->resolved[field != F_old_name];
	return *name ? name : NULL;
}

const char *names_root(struct model *model, const struct event *event)
{
	const struct location location = {
		event_int(event, F_dev), event_string(event, F_fs_type),
		event_string(event, F_fs_path)
	};

	mounts_name(model->mounts, model->names->scratch, &location, "/");
	return model->names->scratch->str;
}

static void placed(struct lookups *lookups, const struct event *event)
{
	lookups->placed = true;
	lookups->host = event_int(event, F_host);
	lookups->deleted = event_int(event, F_deleted);
	lookups->dev = event_int(event, F_dev);
	g_free(lookups->type);
	lookups->type = g_strdup(event_string(event, F_fs_type));
	g_free(lookups->path);
	lookups->path = g_strdup(event_string(event, F_fs_path));
}

static void resolved(struct model *model, const struct thread *thread, const struct event *event)
{
	const char *directory = names_full(model, thread, event);
	const char *name = event_string(event, F_name);
	struct lookups *lookups = lookups_get(model, thread);
	const char *slash = g_str_has_suffix(directory, "/") ? "" : "/";

	g_free(lookups->resolved[0]);
	lookups->resolved[0] = lookups->resolved[1];
	lookups->resolved[1] = *name && *directory ? g_strconcat(directory, slash, name, NULL) :
						     g_strdup(directory);
	lookups->nr_resolved++;
	lookups->placed = false;
}

void names_event(struct model *model, const struct thread *thread, const struct event *event)
{
	const bool *has = model->trace->has;
	/* A table that is not kept up would give false names, as devices' numbers recur. */
	const bool mounts_are_followed = has[EV_fs_attach] && has[EV_fs_detach];

	switch (event->type) {
	case EV_fs_place:
	case EV_statedump_place:
		placed(lookups_get(model, thread), event);
		break;
	case EV_fs_resolved:
		resolved(model, thread, event);
		break;
	case EV_statedump_mount:
		if (mounts_are_followed)
			mounts_add(model->mounts, event);
		break;
	case EV_fs_attach:
	case EV_fs_detach:
		if (mounts_are_followed)
			follow_mount(model, event);
		break;
	case EV_task_root:
		if (thread && thread_pid(thread) == 1 && event_int(event, F_host) &&
		    strcmp(names_root(model, event), "/"))
			mounts_forget(model->mounts);
		break;
	case EV_kernel_arch_syscall_entry:
	case EV_kernel_arch_syscall_exit:
	case EV_fs_rename:
	case EV_fs_link:
	case EV_net_bind:
		names_forget(model, thread);
		break;
	default:
		if (event->type > EV_GAP_END && lookups_find(model, thread) &&
		    event_has(event, F_filename))
			names_forget(model, thread);
	}
}
