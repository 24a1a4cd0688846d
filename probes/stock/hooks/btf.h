/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's description of its own types, while the module loads. */
#ifndef _LTT_STOCK_BTF_H
#define _LTT_STOCK_BTF_H

#include <linux/types.h>

/* If the kernel has none, the look-ups below find nothing. */
void ltt_btf_open(void);
void ltt_btf_close(void);

/* False only if BTF has @function, with other @parameters; see struct ltt_hook. */
bool ltt_btf_fits(const char *function, const char *parameters);

/* The offset in bytes of a member of @size bytes, or a negative error. */
int ltt_btf_offset(const char *structure, const char *member, size_t size);

#endif /* _LTT_STOCK_BTF_H */
