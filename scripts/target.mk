# SPDX-License-Identifier: GPL-2.0
#
# Included by a Makefile that takes ARCH=. It leaves the target's own name in
# ARCH, and sets the variables of its arch/*/ARCH.target.

LTT_TOP := $(dir $(lastword $(MAKEFILE_LIST)))..
TARGET_FILES := $(wildcard $(LTT_TOP)/arch/*/*.target)
TARGETS := $(sort $(basename $(notdir $(TARGET_FILES))))

comma := ,

# $(call aliased,NAME): the target that Debian, GCC or Kbuild calls so.
aliases = $(subst $(comma), ,$(patsubst ALIASES=%,%,$(filter ALIASES=%,$(file <$1))))
aliased = $(strip $(foreach path,$(TARGET_FILES), \
	$(if $(filter $(call aliases,$(path)),$1),$(basename $(notdir $(path))))))

# $(call argument,NAME,DEFAULT). People who build kernels keep ARCH and KERNEL
# in their environment, for another tree than this one.
argument = $(strip $(if $(filter command line,$(origin $1)),$(or $($1),$2), \
	$(if $(and $(filter 0,$(MAKELEVEL)),$(filter-out $2,$($1))), \
		$(warning ignoring $1=$($1) in the environment; to choose it, run 'make $1=$($1)')) $2))

override ARCH := $(call argument,ARCH,x86_64)
override ARCH := $(or $(if $(word 2,$(ARCH)),,$(call aliased,$(ARCH))),$(ARCH))
ifneq ($(words $(ARCH)) $(filter $(TARGETS),$(ARCH)),1 $(ARCH))
$(error no architecture '$(ARCH)'; there are: $(TARGETS))
endif

include $(filter %/$(ARCH).target,$(TARGET_FILES))
