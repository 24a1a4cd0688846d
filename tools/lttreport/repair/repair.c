// SPDX-License-Identifier: GPL-2.0
/* lttreport repair: copies a trace without what keeps it from being read. */
#include <errno.h>
#include <unistd.h>

#include "decode.h"
#include "disk.h"
#include "input/find.h"
#include "repair.h"
#include "stream.h"

/* The consumer's last act is to add to the metadata, so that can be torn too. */
static bool repair_metadata(const struct chunk *chunk, const char *directory)
{
	g_autofree char *from = g_build_filename(chunk->path, "metadata", NULL);
	g_autofree char *to = g_build_filename(directory, "metadata", NULL);
	g_autoptr(GString) mended = NULL;
	g_autofree char *text = NULL;
	const char *end;
	size_t size;
	bool torn;

	if (!g_file_get_contents(from, &text, &size, NULL))
		die("cannot read %s: %s", from, strerror(errno));
	/* It ends with the environment, whose whole lines are worth closing. */
	end = g_strrstr(text, ";\n");
	if (!end)
		die("%s is beyond repair", from);
	end += strlen(";\n");
	mended = g_string_new_len(text, end - text);
	torn = !g_str_has_suffix(mended->str, "\n};\n");
	if (torn)
		g_string_append(mended, "};\n");
	torn |= end + strspn(end, "\n") != text + size;
	file_write(to, mended->str, mended->len);
	if (torn)
		say("%s: dropped an unfinished declaration at its end", from);
	return torn;
}

static bool repair_streams(const struct chunk *chunk, const char *directory, const char *bench)
{
	g_autoptr(GPtrArray) names = chunk_streams(chunk);
	bool dropped = false;
	int cpu;

	for (unsigned int i = 0; i < names->len; i++) {
		g_autofree char *from = g_build_filename(chunk->path, names->pdata[i], NULL);
		g_autofree char *to = g_build_filename(directory, names->pdata[i], NULL);

		if (chunk_stream_cpu(names->pdata[i], &cpu)) {
			dropped |= repair_stream(from, to, cpu, bench);
		} else {
			say("%s: left out, as it is no stream of the trace", from);
			dropped = true;
		}
	}
	return dropped;
}

static bool repair_chunk(const struct chunk *chunk, const char *directory)
{
	g_autofree char *bench = g_build_filename(directory, ".bench", NULL);
	g_autofree char *link = g_build_filename(bench, "metadata", NULL);
	bool dropped, readable;

	directory_create(directory);
	dropped = repair_metadata(chunk, directory);
	directory_create(bench);
	if (symlink("../metadata", link))
		die("cannot create %s: %s", link, strerror(errno));
	readable = decode(bench, (const u8 *)"", 0).opened;
	if (readable)
		dropped |= repair_streams(chunk, directory, bench);
	unlink(link);
	rmdir(bench);
	if (!readable)
		die("%s/metadata is beyond repair: libbabeltrace2 cannot read it", chunk->path);
	return dropped;
}

void repair_main(const struct options *options)
{
	g_autoptr(GPtrArray) traces = traces_find(options->directories, options->hosts);
	struct trace *trace = traces->pdata[0];
	const GPtrArray *chunks = trace->chunks;
	bool dropped = false;

	if (traces->len > 1)
		die("'repair' takes one trace, and %s is a second",
		    ((struct trace *)traces->pdata[1])->path);
	if (((struct chunk *)chunks->pdata[0])->lttng)
		die("%s is a trace of LTTng's, and only ltt's can be repaired", trace->path);
	directory_create(options->output);
	for (unsigned int i = 0; i < chunks->len; i++) {
		const struct chunk *chunk = chunks->pdata[i];
		g_autofree char *real = g_canonicalize_filename(chunk->path, NULL);
		g_autofree char *name = chunks->len > 1 ? g_path_get_basename(real) : NULL;
		g_autofree char *directory = g_build_filename(options->output, name, NULL);

		dropped |= repair_chunk(chunk, directory);
	}
	say("%s: %s", options->output, dropped ? "holds the rest" : "a copy; no damage was found");
	trace_free(trace);
}
