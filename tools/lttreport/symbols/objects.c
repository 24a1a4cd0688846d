// SPDX-License-Identifier: GPL-2.0
#include "model/file.h"
#include "model/mounts.h"
#include "objects.h"

#define FILES_NOTED_MAX	8

struct object {
	const char *name, *fs_path;	/* interned */
	u32 dev;
	struct fingerprint fingerprint;
	struct binary *binary;
	GHashTable *sites;		/* by offset; NULL until the file has been looked for */
};

struct objects {
	const struct host *host;
	GHashTable *by_key;
	GHashTable *names;		/* by build id: the first full path that had it */
	const char *sysroot;
	char *debug_path;
	unsigned int noted;
};

struct objects *objects_new(const struct host *host)
{
	const struct options *options = host->options;
	struct objects *objects = g_new0(struct objects, 1);

	objects->host = host;
	objects->by_key = g_hash_table_new(g_str_hash, g_str_equal);
	objects->names = g_hash_table_new(NULL, NULL);
	objects->sysroot = options->sysroot ?: "";
	objects->debug_path = g_strdup_printf(":.debug:%s/usr/lib/debug:/usr/lib/debug:%s",
					      objects->sysroot, options->debug_dir ?: "");
	return objects;
}

static const char *build_id_text(const struct fingerprint *fingerprint)
{
	char text[2 * BUILD_ID_MAX + 1] = "";

	for (size_t i = 0; i < fingerprint->build_id_size; i++)
		snprintf(text + 2 * i, 3, "%02x", fingerprint->build_id[i]);
	return g_intern_string(text);
}

/* If the file has been deleted, the same build may have taken its place. */
static const char *lasting_name(const char *name)
{
	g_autofree char *copy = g_strndup(name, strlen(name) -
		(g_str_has_suffix(name, DELETED_SUFFIX) ? strlen(DELETED_SUFFIX) : 0));

	return g_intern_string(copy);
}

struct object *objects_get(struct objects *objects, const struct event *event)
{
	struct object object = {
		.name = lasting_name(event_string(event, F_filename)),
		.fs_path = g_intern_string(event_string(event, F_fs_path)),
		.dev = event_int(event, F_dev),
		.fingerprint.size = event_int(event, F_size),
		.fingerprint.mtime = event_int(event, F_mtime),
	}, *known;
	struct fingerprint *print = &object.fingerprint;
	g_autofree char *key = NULL;
	u64 bytes[BUILD_ID_MAX];
	const char *id;

	print->build_id_size = event_numbers(event, F_build_id, bytes, BUILD_ID_MAX);
	for (unsigned int i = 0; i < print->build_id_size; i++)
		print->build_id[i] = bytes[i];
	id = build_id_text(print);
	key = g_strdup_printf("%s %lld %lld %s", id, print->size, print->mtime, object.name);
	known = g_hash_table_lookup(objects->by_key, key);
	if (known)
		return known;
	if (*id && *object.name == '/' && !g_hash_table_contains(objects->names, id))
		g_hash_table_insert(objects->names, (void *)id, (void *)object.name);
	known = g_memdup2(&object, sizeof(object));
	g_hash_table_insert(objects->by_key, g_steal_pointer(&key), known);
	return known;
}

static void note_missing(struct objects *objects, const struct object *object, bool differs)
{
	const char *id = build_id_text(&object->fingerprint);

	if (++objects->noted > FILES_NOTED_MAX)
		host_note(objects->host, "more files have no names for the same reasons");
	else if (differs)
		host_note(objects->host,
			  "no names in %s: the file here is not the one that ran (%s%s)",
			  object->name, *id ? "build id " : "its size or time differs", id);
	else
		host_note(objects->host, "no names in %s: the file cannot be read here; --sysroot can lead to a copy",
			  object->name);
}

/* Any of its names may lead to another file, but the fingerprint tells. */
static void find_file(struct objects *objects, struct object *object)
{
	const struct location place = {
		object->dev, "", *object->fs_path ? object->fs_path : object->name
	};
	g_autoptr(GString) true_name = g_string_new(NULL);
	const char *names[3] = { object->name };
	bool differs = false;

	mounts_name(objects->host->model->mounts, true_name, &place, object->name);
	names[1] = true_name->str;
	names[2] = g_hash_table_lookup(objects->names, build_id_text(&object->fingerprint)) ?: "";
	for (size_t i = 0; i < G_N_ELEMENTS(names) && !object->binary; i++) {
		g_autofree char *path = g_strconcat(objects->sysroot, names[i], NULL);

		if (*names[i] == '/')
			object->binary = binary_open(path, &object->fingerprint,
						     objects->debug_path, &differs);
	}
	if (!object->binary && *object->name != '[')
		note_missing(objects, object, differs);
}

const struct site *objects_locate(struct objects *objects, struct object *object, u64 offset)
{
	struct site *site;
	u64 start;

	if (!object->sites) {
		object->sites = g_hash_table_new(g_int64_hash, g_int64_equal);
		find_file(objects, object);
	}
	site = g_hash_table_lookup(object->sites, &offset);
	if (site)
		return site;

	site = g_new(struct site, 1);
	*site = (struct site){ .object = object->name, .offset = offset };
	g_hash_table_insert(object->sites, g_memdup2(&offset, sizeof(offset)), site);
	if (!object->binary || !binary_address(object->binary, offset, &site->address)) {
		/* Every vDSO keeps frame pointers. Of any other file, that is not known. */
		site->rule.kind = *object->name == '[' ? RULE_NONE : RULE_OBSCURE;
		return site;
	}
	site->binary = object->binary;
	site->rule = binary_rule(object->binary, site->address);
	site->function = binary_function(object->binary, site->address, &start);
	if (site->function)
		site->offset = site->address - start;
	return site;
}

const char *site_source(const struct site *site)
{
	g_autofree char *text = NULL;
	const char *file;
	int line = 0;

	file = site->binary ? binary_source(site->binary, site->address, &line) : NULL;
	if (file)
		text = g_strdup_printf("%s:%d", file, line);
	return g_intern_string(text);
}

const char *site_label(const struct site *site)
{
	const char *object = site->object ?: "[unknown]";
	g_autofree char *text = NULL;

	if (site->function || *object == '[')
		return site->function ?: object;
	text = g_strdup_printf("[%s]", basename(object));
	return g_intern_string(text);
}
