/* SPDX-License-Identifier: GPL-2.0 */
/* A file of the source's, as a string in the program. The Makefile must list it too. */
#ifndef LTTREPORT_EMBED_H
#define LTTREPORT_EMBED_H

#define EMBED(name, path)						\
	asm(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection")

#endif /* LTTREPORT_EMBED_H */
