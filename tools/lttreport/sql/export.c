// SPDX-License-Identifier: GPL-2.0
/* lttreport export --format sqlite: every table, in a file. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/values.h"
#include "sql.h"
#include "store.h"

/* The database is made under this name, so that a failure costs no earlier one. */
static char *unfinished;

static void remove_unfinished(void)
{
	if (unfinished)
		unlink(unfinished);
}

void sqlite_main(const struct options *options)
{
	g_autofree char *path = realpath(options->output, NULL) ?:
				g_canonicalize_filename(options->output, NULL);
	struct demand everything;
	struct fleet *fleet;
	sqlite3 *db;
	int fd;

	if (value_is_stdout(options->output) ||
	    (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR)))
		die("a database must be a regular file, and '-o %s' is not one", options->output);
	unfinished = g_strconcat(path, ".XXXXXX", NULL);
	fd = g_mkstemp(unfinished);
	if (fd < 0)
		die("cannot create %s: %s", options->output, strerror(errno));
	close(fd);
	atexit(remove_unfinished);

	for (int table = 0; table < NR_TABLES; table++) {
		everything.tables[table] = true;
		everything.columns[table] = G_MAXUINT32;
	}
	db = database_open(unfinished);
	fleet = store_fill(db, options, &everything, false);
	sqlite3_close(db);
	if (rename(unfinished, path))
		die("cannot create %s: %s", options->output, strerror(errno));
	g_clear_pointer(&unfinished, g_free);
	fleet_warn(fleet, 0);
}
