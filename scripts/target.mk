# SPDX-License-Identifier: GPL-2.0
#
# Included by a Makefile that takes ARCH=. It leaves the target's own name in
# ARCH, and sets the variables of its arch/*/ARCH.target.

LTT_TOP := $(dir $(lastword $(MAKEFILE_LIST)))..
TARGET_FILES := $(wildcard $(LTT_TOP)/arch/*/*.target)
TARGETS := $(sort $(basename $(notdir $(TARGET_FILES))))

# What Debian, GCC and Kbuild call them. tools/lttvm/machines.py has the same.
alias.amd64 := x86_64
alias.x86-64 := x86_64
alias.x86 := x86_64
alias.aarch64 := arm64
alias.armhf := arm
alias.armv7l := arm
alias.riscv := riscv64
alias.s390 := s390x
alias.ppc64el := ppc64le
alias.powerpc64le := ppc64le
alias.powerpc := ppc64le

# $(call argument,NAME,DEFAULT). People who build kernels keep ARCH and KERNEL
# in their environment, for another tree than this one.
argument = $(strip $(if $(filter command line,$(origin $1)),$(or $($1),$2), \
	$(if $(and $(filter 0,$(MAKELEVEL)),$(filter-out $2,$($1))), \
		$(warning ignoring $1=$($1) in the environment; to choose it, run 'make $1=$($1)')) $2))

override ARCH := $(call argument,ARCH,x86_64)
override ARCH := $(or $(alias.$(ARCH)),$(ARCH))
ifneq ($(words $(ARCH)) $(filter $(TARGETS),$(ARCH)),1 $(ARCH))
$(error no architecture '$(ARCH)'; there are: $(TARGETS))
endif

include $(filter %/$(ARCH).target,$(TARGET_FILES))
