/* SPDX-License-Identifier: GPL-2.0 */
/* The offset from a trace's clock to the time of day, in the text of its metadata. */
#ifndef LTT_LIB_OFFSET_H
#define LTT_LIB_OFFSET_H

#include <stdint.h>

int64_t metadata_offset(const char *metadata);
/* Replaces the text, which is from malloc(). Returns 0, or -1 with errno. */
int metadata_set_offset(char **metadata, int64_t offset);

#endif /* LTT_LIB_OFFSET_H */
