# SPDX-License-Identifier: GPL-2.0

ltt-unistd := uapi/asm/unistd.h compat_unistd.h
