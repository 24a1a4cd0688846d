# SPDX-License-Identifier: GPL-2.0

ltt-unistd := asm/unistd_64.h asm/unistd_32.h
