/* SPDX-License-Identifier: GPL-2.0 */
/*
 * CRC-32C, as in iSCSI and ext4. No library is used, since lttctl must build with
 * libc alone, and every trace has checksums.
 */
#ifndef LTT_LIB_CRC32C_H
#define LTT_LIB_CRC32C_H

#include <stddef.h>
#include <stdint.h>

uint32_t crc32c(const void *data, size_t size);

/* The same without the CPU's instruction for it. crc32c() uses this where there is none. */
uint32_t crc32c_by_table(const void *data, size_t size);

#endif /* LTT_LIB_CRC32C_H */
