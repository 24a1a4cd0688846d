// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>

#include "error.h"
#include "libkdump.h"

struct libkdump libkdump;

#define SYMBOL(name)	{ "kdump_" #name, (void **)&libkdump.name }

static int load_failed(void)
{
	return fail("a compressed dump needs libkdumpfile, which did not load (%s): %s", dlerror(),
		    "install your distribution's package of it");
}

int libkdump_load(void)
{
	static const struct {
		const char *name;
		void **address;
	} symbols[] = {
		SYMBOL(new), SYMBOL(free), SYMBOL(get_err), SYMBOL(get_attr), SYMBOL(set_attr),
		SYMBOL(open_fdset), SYMBOL(read), SYMBOL(bmp_find_set), SYMBOL(bmp_find_clear),
		SYMBOL(d32toh), SYMBOL(d64toh),
	};
	/* The Makefile names the version whose header we were compiled with. */
	void *library = dlopen(LIBKDUMP_SONAME, RTLD_NOW);

	if (!library)
		return load_failed();
	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		*symbols[i].address = dlsym(library, symbols[i].name);
		if (!*symbols[i].address)
			return load_failed();
	}
	return 0;
}
