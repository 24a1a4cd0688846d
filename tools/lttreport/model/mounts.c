// SPDX-License-Identifier: GPL-2.0
/* Translates between the host's paths and places in file systems. */
#include <sys/sysmacros.h>

#include "mounts.h"
#include "path.h"

struct mount {
	int id, parent_id;
	u32 dev;
	char *root;		/* within the file system */
	char *point;
};

struct mounts {
	GHashTable *by_id;	/* owns them */
	GHashTable *by_point;	/* arrays, as mounts can be stacked or hidden */
	GHashTable *by_dev;	/* arrays */
	GHashTable *types;	/* by dev; interned */
	/* For each path but "/", how many mounts have their point or their root at or below it. */
	GHashTable *crossings;
};

static void mount_free(void *data)
{
	struct mount *mount = data;

	g_free(mount->root);
	g_free(mount->point);
	g_free(mount);
}

struct mounts *mounts_new(void)
{
	const GDestroyNotify unref = (GDestroyNotify)g_ptr_array_unref;
	struct mounts *mounts = g_new(struct mounts, 1);

	mounts->by_id = g_hash_table_new_full(NULL, NULL, NULL, mount_free);
	mounts->by_point = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref);
	mounts->by_dev = g_hash_table_new_full(NULL, NULL, NULL, unref);
	mounts->types = g_hash_table_new(NULL, NULL);
	mounts->crossings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return mounts;
}

void mounts_free(struct mounts *mounts)
{
	g_hash_table_unref(mounts->by_point);
	g_hash_table_unref(mounts->by_dev);
	g_hash_table_unref(mounts->by_id);
	g_hash_table_unref(mounts->types);
	g_hash_table_unref(mounts->crossings);
	g_free(mounts);
}

void mounts_forget(struct mounts *mounts)
{
	g_hash_table_remove_all(mounts->by_point);
	g_hash_table_remove_all(mounts->by_dev);
	g_hash_table_remove_all(mounts->by_id);
	g_hash_table_remove_all(mounts->crossings);
}

static struct mount *mount_find(const struct mounts *mounts, int id)
{
	return g_hash_table_lookup(mounts->by_id, GINT_TO_POINTER(id));
}

static GPtrArray *mounts_of(const struct mounts *mounts, u32 dev)
{
	return g_hash_table_lookup(mounts->by_dev, GUINT_TO_POINTER(dev));
}

static int crossings(const struct mounts *mounts, const char *path)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(mounts->crossings, path));
}

/* False if no mount can have its point or its root at or below @path. */
static bool is_crossed(const struct mounts *mounts, const char *path)
{
	return g_str_has_suffix(path, "/") || crossings(mounts, path);
}

static void count_crossings(struct mounts *mounts, const char *path, int change)
{
	for (size_t end = 2, length = strlen(path); end <= length; end++) {
		char *prefix = path[end] && path[end] != '/' ? NULL : g_strndup(path, end);
		const int count = prefix ? crossings(mounts, prefix) + change : 0;

		if (count) {
			g_hash_table_insert(mounts->crossings, prefix, GINT_TO_POINTER(count));
		} else if (prefix) {
			g_hash_table_remove(mounts->crossings, prefix);
			g_free(prefix);
		}
	}
}

static void hang(struct mounts *mounts, struct mount *mount)
{
	count_crossings(mounts, mount->point, 1);
	count_crossings(mounts, mount->root, 1);
	if (!g_hash_table_contains(mounts->by_point, mount->point))
		g_hash_table_insert(mounts->by_point, g_strdup(mount->point), g_ptr_array_new());
	g_ptr_array_add(g_hash_table_lookup(mounts->by_point, mount->point), mount);
}

static void unhang(struct mounts *mounts, struct mount *mount)
{
	GPtrArray *stack = g_hash_table_lookup(mounts->by_point, mount->point);

	count_crossings(mounts, mount->point, -1);
	count_crossings(mounts, mount->root, -1);
	g_ptr_array_remove(stack, mount);
	if (!stack->len)
		g_hash_table_remove(mounts->by_point, mount->point);
}

/* Takes over @point. */
static void rehang(struct mounts *mounts, struct mount *mount, char *point)
{
	unhang(mounts, mount);
	g_free(mount->point);
	mount->point = point;
	hang(mounts, mount);
}

static void mount_drop(struct mounts *mounts, struct mount *mount)
{
	unhang(mounts, mount);
	g_ptr_array_remove(mounts_of(mounts, mount->dev), mount);
	g_hash_table_remove(mounts->by_id, GINT_TO_POINTER(mount->id));
}

static const struct mount *parent_of(const struct mounts *mounts, const struct mount *mount)
{
	return mount->parent_id == mount->id ? NULL : mount_find(mounts, mount->parent_id);
}

/* What a look-up reaches when it comes to @point within @below. */
static const struct mount *topmost(const struct mounts *mounts, const struct mount *below,
				   const char *point)
{
	const GPtrArray *stack = g_hash_table_lookup(mounts->by_point, point);

	/* A dump need not list a stack in order. */
	for (unsigned int round = 0; stack && round < stack->len; round++) {
		const struct mount *above = NULL;

		for (unsigned int i = 0; i < stack->len; i++)
			if (parent_of(mounts, stack->pdata[i]) == below)
				above = stack->pdata[i];
		if (!above)
			break;
		below = above;
	}
	return below;
}

/* The mount in which the host's @path ends, or NULL. */
static const struct mount *mount_at(const struct mounts *mounts, const char *path)
{
	const struct mount *mount = topmost(mounts, NULL, "/");
	g_autofree char *prefix = g_strdup(path);

	for (size_t end = 2, length = strlen(path); end <= length; end++) {
		if (path[end] && path[end] != '/')
			continue;
		prefix[end] = '\0';
		if (!crossings(mounts, prefix))
			break;
		mount = topmost(mounts, mount, prefix);
		prefix[end] = path[end];
	}
	return mount;
}

/* @top and the mounts below it. The caller frees the list. */
static GPtrArray *subtree(const struct mounts *mounts, const struct mount *top)
{
	GPtrArray *found = g_ptr_array_new();
	GHashTableIter iter;
	struct mount *mount;

	if (crossings(mounts, top->point) == 1) {
		g_ptr_array_add(found, (void *)top);
		return found;
	}
	g_hash_table_iter_init(&iter, mounts->by_id);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&mount)) {
		const struct mount *up = path_below(mount->point, top->point) ? mount : NULL;

		/* A damaged trace may give a loop of parents. */
		for (unsigned int left = g_hash_table_size(mounts->by_id); up && up != top &&
		     left; left--)
			up = parent_of(mounts, up);
		if (up == top)
			g_ptr_array_add(found, mount);
	}
	return found;
}

void mounts_remove(struct mounts *mounts, int id)
{
	const struct mount *top = mount_find(mounts, id);
	g_autoptr(GPtrArray) gone = top ? subtree(mounts, top) : NULL;

	for (unsigned int i = 0; gone && i < gone->len; i++)
		mount_drop(mounts, gone->pdata[i]);
}

static void mount_move(struct mounts *mounts, struct mount *top, int parent_id, const char *point)
{
	g_autoptr(GPtrArray) moved = subtree(mounts, top);
	g_autofree char *from = g_strdup(top->point);

	for (unsigned int i = 0; i < moved->len; i++) {
		struct mount *mount = moved->pdata[i];

		rehang(mounts, mount, path_moved(mount->point, from, point));
	}
	top->parent_id = parent_id;
}

void mounts_add(struct mounts *mounts, const struct event *event)
{
	const char *point = event_string(event, F_filename), *root = event_string(event, F_fs_path);
	const int id = event_int(event, F_id);
	const u32 dev = event_int(event, F_dev);
	struct mount *mount = mount_find(mounts, id);
	const struct mount *below;
	int parent_id;

	/* The id of a mount that went unseen may now be another namespace's. */
	if (!event_int(event, F_host) || *point != '/' || *root != '/') {
		mounts_remove(mounts, id);
		return;
	}
	below = event_has(event, F_parent_id) ? NULL : mount_at(mounts, point);
	if (below && below == mount)
		return;
	parent_id = event_int_or(event, F_parent_id, below ? below->id : id);
	g_hash_table_insert(mounts->types, GUINT_TO_POINTER(dev),
			    (void *)g_intern_string(event_string(event, F_fs_type)));
	if (mount && mount->dev == dev && !strcmp(mount->root, root)) {
		if (strcmp(mount->point, point))
			mount_move(mounts, mount, parent_id, point);
		return;
	}
	mounts_remove(mounts, id);

	mount = g_new(struct mount, 1);
	*mount = (struct mount){ id, parent_id, dev, g_strdup(root), g_strdup(point) };
	g_hash_table_insert(mounts->by_id, GINT_TO_POINTER(id), mount);
	hang(mounts, mount);
	if (!mounts_of(mounts, dev))
		g_hash_table_insert(mounts->by_dev, GUINT_TO_POINTER(dev), g_ptr_array_new());
	g_ptr_array_add(mounts_of(mounts, dev), mount);
}

static char *device_name(const struct mounts *mounts, u32 dev, const char *path)
{
	const char *type = g_hash_table_lookup(mounts->types, GUINT_TO_POINTER(dev));

	return g_strdup_printf("<%s %u:%u>%s", type ?: "", major(dev), minor(dev), path);
}

/* The path of the file @path through @mount, for g_free(); NULL if that does not lead there. */
static char *name_through(const struct mounts *mounts, const struct mount *mount, const char *path)
{
	char *name = path_moved(path, mount->root, mount->point);

	if (name && mount_at(mounts, name) != mount)
		g_clear_pointer(&name, g_free);
	return name;
}

/* The mount that shows most of the file system gives the name. For g_free(). */
static char *best_name(const struct mounts *mounts, u32 dev, const char *path)
{
	const GPtrArray *candidates = mounts_of(mounts, dev);
	const struct mount *best = NULL;
	char *name = NULL, *other;

	for (unsigned int i = 0; candidates && i < candidates->len; i++) {
		const struct mount *mount = candidates->pdata[i];

		if (best && strlen(mount->root) >= strlen(best->root))
			continue;
		other = name_through(mounts, mount, path);
		if (other) {
			g_free(name);
			name = other;
			best = mount;
		}
	}
	return name ?: device_name(mounts, dev, path);
}

/* The path within its file system of a true name, for g_free(); NULL if that is not known. */
static char *locate(const struct mounts *mounts, const char *name, u32 *dev)
{
	const struct mount *mount = *name == '/' ? mount_at(mounts, name) : NULL;
	const char *numbers = *name == '<' ? strchr(name, ' ') : NULL;
	char *end;
	u32 major;

	if (mount) {
		*dev = mount->dev;
		return path_moved(name, mount->point, mount->root);
	}
	if (!numbers || !path_start(name))
		return NULL;
	major = strtoul(numbers, &end, 10);
	if (*end != ':')
		return NULL;
	*dev = makedev(major, strtoul(end + 1, NULL, 10));
	return g_strdup(path_start(name));
}

char *mounts_device_name(const struct mounts *mounts, const char *name)
{
	u32 dev;
	g_autofree char *path = locate(mounts, name, &dev);

	return path ? device_name(mounts, dev, path) : NULL;
}

char *mounts_best_name(const struct mounts *mounts, const char *name)
{
	u32 dev;
	g_autofree char *path = locate(mounts, name, &dev);

	return path ? best_name(mounts, dev, path) : NULL;
}

const char *mounts_point(const struct mounts *mounts, int id)
{
	const struct mount *mount = mount_find(mounts, id);

	return mount ? mount->point : NULL;
}

void mounts_name(struct mounts *mounts, GString *out, const struct location *location,
		 const char *preferred)
{
	g_autofree char *name = NULL, *path = NULL;
	u32 dev;

	g_string_truncate(out, 0);
	if (*location->path != '/')
		return;
	g_hash_table_insert(mounts->types, GUINT_TO_POINTER(location->dev),
			    (void *)g_intern_string(location->type));
	path = *preferred == '/' ? locate(mounts, preferred, &dev) : NULL;
	if (!path || dev != location->dev || strcmp(path, location->path))
		name = best_name(mounts, location->dev, location->path);
	g_string_assign(out, name ?: preferred);
}

static void add_pair(GPtrArray *pairs, char *from, char *to)
{
	g_ptr_array_add(pairs, from);
	g_ptr_array_add(pairs, to);
}

GPtrArray *mounts_aliases(struct mounts *mounts, const char *from, const char *to)
{
	GPtrArray *pairs = g_ptr_array_new_with_free_func(g_free);
	u32 dev, to_dev;
	g_autofree char *before = locate(mounts, from, &dev), *after = locate(mounts, to, &to_dev);
	const GPtrArray *others;

	add_pair(pairs, g_strdup(from), g_strdup(to));
	if (!before || !after || dev != to_dev)
		return pairs;
	if (*from == '/')
		add_pair(pairs, device_name(mounts, dev, before),
			 best_name(mounts, dev, after));
	others = mounts_of(mounts, dev);
	for (unsigned int i = 0; others && i < others->len; i++) {
		const struct mount *mount = others->pdata[i];
		/* A mount of the renamed directory itself stays where it is. */
		g_autofree char *name = strcmp(before, mount->root) ?
					name_through(mounts, mount, before) : NULL;

		if (name && strcmp(name, from))
			add_pair(pairs, g_steal_pointer(&name),
				 name_through(mounts, mount, after) ?:
				 best_name(mounts, dev, after));
	}
	return pairs;
}

static char *swapped(const char *path, const char *from, const char *to, bool exchange)
{
	return path_moved(path, from, to) ?: exchange ? path_moved(path, to, from) : NULL;
}

void mounts_rename(struct mounts *mounts, const char *from, const char *to, bool exchange)
{
	u32 dev, to_dev;
	g_autofree char *before = locate(mounts, from, &dev), *after = locate(mounts, to, &to_dev);
	GHashTableIter iter;
	struct mount *mount;
	char *moved;

	if (!before || !after || dev != to_dev ||
	    !(is_crossed(mounts, from) || is_crossed(mounts, to) || is_crossed(mounts, before) ||
	      is_crossed(mounts, after)))
		return;
	g_hash_table_iter_init(&iter, mounts->by_id);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&mount)) {
		moved = mount->dev == dev ? swapped(mount->root, before, after, exchange) : NULL;
		if (moved) {
			count_crossings(mounts, mount->root, -1);
			count_crossings(mounts, moved, 1);
			g_free(mount->root);
			mount->root = moved;
		}
		moved = swapped(mount->point, from, to, exchange);
		if (moved)
			rehang(mounts, mount, moved);
	}
}
