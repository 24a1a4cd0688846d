// SPDX-License-Identifier: GPL-2.0
/* Takes the place of kdump.c in a build without libkdumpfile. */
#include "error.h"
#include "kdump.h"

int kdumpfile_open(struct memory *memory __attribute__((unused)),
		   u64 file_size __attribute__((unused)))
{
	return fail("a compressed dump, and this lttctl was built without libkdumpfile: %s",
		    "use one that has it, on any machine, or save dumps with 'makedumpfile -E'");
}
