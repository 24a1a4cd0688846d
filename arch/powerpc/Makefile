# SPDX-License-Identifier: GPL-2.0

ltt-arch-builtin := arch/powerpc/entry.o

ltt-unistd := asm/unistd_64.h asm/unistd_32.h
