# SPDX-License-Identifier: GPL-2.0
#
#   make                    the commands, and a kernel for lttvm; on another
#                           distribution than Debian, or with KDIR=DIR, the
#                           commands and the module
#   make tools              the commands alone, in build/bin
#   make module [KDIR=DIR]  build/module/ltt.ko, for the running kernel or DIR
#   make deps               install the Debian packages that a target needs
#   make demo [CMD='...']   trace a command in a guest and show the result
#   make test [TESTS='pytest arguments']
#   make test SANITIZE=1    the tools' tests, with the tools under ASan and UBSan
#   make test LTTNG=1       also build and test the bridge, as KERNEL=6.1 does
#   make fuzz [FUZZ_SECONDS=60] [FUZZ_TARGETS='...']
#   make fuzz-short         the same with a fixed number of inputs, for CI
#   make test-all           the tests on every target and kernel
#   make test-debian [TESTS='-k debian13']
#                           the packages, on Debian 12 and 13 in a guest
#   make stress [SEED=N] [DURATION=30min] [TESTS='pytest arguments']
#   make stress-short       the part of it that test-all runs
#   make export [OUT=DIR] [KDIR=DIR] [SIGNOFF=1]
#                           the series, for "git am"
#   make apply KDIR=DIR     patch a kernel tree; "unapply" undoes it
#   make lttng [KERNEL=6.1|6.12 | KDIR=DIR [OUT=DIR] [PROBES='...']]
#                           lttng-modules and the bridge, for lttvm or for DIR
#   make check-configs      compile under other kernel configurations
#   make install [PREFIX=/usr/local] [DESTDIR=DIR]; "uninstall" undoes it
#                           those of the next three that this machine allows
#   make install-tools      ltt, lttctl and lttreport
#   make install-module [KDIR=DIR] [DKMS=0|1]
#                           ltt.ko, for a kernel without the patches
#   make install-vm         lttvm, and the patched kernel that it boots
#   make deb [CONFIG=FILE]  Debian packages: deb-tools, deb-dkms, deb-vm, deb-kernel
#   make check-install      try both kinds of installation
#   make lint
#   make bench [PARTS='peers ...']
#   make clean              remove build/; the kernel cache stays
#
# ARCH=x86_64, KERNEL=6.12 and FLAVOUR=default choose the kernel, and DEBUG=1
# is short for FLAVOUR=debug. STOCK=1 takes Debian's own kernel, and builds only
# ltt.ko. LTT_NO_BUILD=1 uses build/kernel as it is.

MAKEFLAGS += --no-print-directory

include scripts/target.mk

FLAVOUR := $(if $(filter 1,$(STOCK)),stock,$(if $(filter 1,$(DEBUG)),debug,default))
ifeq ($(STOCK) $(DEBUG),1 1)
$(error choose STOCK=1 or DEBUG=1: Debian's kernel has no debug flavour here)
endif
IS_STOCK := $(filter stock,$(FLAVOUR))
VERSIONS := $(subst $(comma), ,$(if $(IS_STOCK),$(STOCK_KERNELS),$(KERNELS)))
LTTNG_KERNEL := $(or $(if $(filter command line,$(origin KERNEL)),$(KERNEL)),6.1)
override KERNEL := $(call argument,KERNEL,6.12)
ifneq ($(words $(KERNEL)) $(filter $(VERSIONS),$(KERNEL)),1 $(KERNEL))
$(error no $(if $(IS_STOCK),stock )kernel '$(KERNEL)' for $(ARCH); there are: $(or $(VERSIONS),none))
endif

PREFIX ?= /usr/local
# Other projects keep these in the environment.
CONFIG :=
DKMS :=
KDIR :=
LTTNG :=
OUT :=
PROBES :=
SEED :=
DURATION :=
PARTS :=

CHOICE := ARCH=$(ARCH) KERNEL=$(KERNEL) FLAVOUR=$(FLAVOUR)
TARGET_DEPS := $(ARCH) $(if $(IS_STOCK),stock,linux)-$(KERNEL)
BUILD_DEPS := $(if $(IS_STOCK),stock,build)
C_TOOLS := lttctl lttreport ltt

# CMD is shell code: it must reach the demo without make ever expanding it.
ifeq ($(origin CMD),command line)
export LTT_DEMO_CMD := $(value CMD)
unexport CMD
MAKEOVERRIDES :=
endif

# $(call path,NAME): the variable as one word for the shell. Not every shell
# expands the tilde in NAME=~/dir.
quote = '$(subst ','\'',$1)'
path = $(if $(filter ~ ~/%,$(firstword $(value $1))),"$$HOME"$(call \
	quote,$(subst ^~,,^$(value $1))),$(call quote,$(value $1)))

.PHONY: all kernel module tools tool-deps $(C_TOOLS) cross-lttctl lttvm lttng programs deps \
	demo test test-all export apply unapply check-configs install install-tools \
	uninstall deb deb-tools deb-vm deb-kernel check-install lint bench clean \
	install-module install-vm deb-dkms test-debian \
	stress stress-short fuzz fuzz-short

# lttvm's kernels come from Debian. Elsewhere, one is built only on request.
ON_DEBIAN = $(shell command -v apt-get >/dev/null && grep -sx ID=debian /etc/os-release)
WITH_KERNEL = $(or $(if $(value KDIR),,$(ON_DEBIAN)),$(filter-out 6.12 default,$(KERNEL) $(FLAVOUR)))

all: $(if $(WITH_KERNEL),kernel tools,tools module)

kernel:
ifneq ($(LTT_NO_BUILD),1)
	@scripts/$(if $(IS_STOCK),build-stock,build-kernel $(FLAVOUR)) $(KERNEL) $(ARCH)
endif

module:
	@LTT_KDIR=$(call path,KDIR) scripts/build-module $(ARCH)

tools: $(C_TOOLS) lttvm $(if $(CROSS_COMPILE),cross-lttctl)

tool-deps:
	@scripts/check-tool-deps

$(C_TOOLS): tool-deps
	@$(MAKE) -C tools/$@ ARCH=x86_64

ltt: lttreport

cross-lttctl:
	@$(MAKE) -C tools/lttctl ARCH=$(ARCH)

lttvm:
	@mkdir -p build/bin
	@ln -sfn ../../tools/lttvm/__main__.py build/bin/lttvm

lttng:
ifneq ($(value KDIR),)
	@lttng/build-modules $(call path,KDIR) \
		$(if $(value OUT),$(call path,OUT),build/lttng) $(subst $(comma), ,$(PROBES))
else
	@scripts/install-deps build lttng
	@lttng/build-guest $(FLAVOUR) $(LTTNG_KERNEL)
endif

programs:
	@$(MAKE) -C tests ARCH=$(ARCH)

deps:
	@scripts/install-deps build stock run test bench lint patches series $(TARGET_DEPS)

# These build in their recipes, since under -j a prerequisite would not wait
# for the packages.
demo:
	@scripts/install-deps $(BUILD_DEPS) run $(TARGET_DEPS)
	@$(MAKE) kernel tools $(CHOICE) FLAVOUR=$(or $(IS_STOCK),default)
	@scripts/demo $(ARCH) $(KERNEL) $(IS_STOCK)

SANITIZED = $(filter 1,$(SANITIZE))
# The bridge takes minutes to build, so on 6.12 it is tested only on request.
BRIDGED = $(or $(filter 1,$(LTTNG)), \
	$(filter x86_64-6.1-default x86_64-6.1-debug,$(ARCH)-$(KERNEL)-$(FLAVOUR)))
TOOL_TESTS := tests/ltt tests/lttctl tests/lttreport tests/sessions tests/viewer

test:
	$(if $(and $(SANITIZED),$(CROSS_COMPILE)),$(error SANITIZE=1 is for x86_64 only))
	$(if $(and $(BRIDGED),$(CROSS_COMPILE)),$(error LTTNG=1 is for x86_64 only))
	@scripts/install-deps $(BUILD_DEPS) run test $(if $(SANITIZED),fuzz) $(TARGET_DEPS)
	$(if $(SANITIZED),@$(MAKE) -C tests/fuzz tools)
	@$(MAKE) kernel tools programs $(CHOICE)
ifeq ($(ARCH),x86_64)
	@scripts/fetch-package x86_64 lttng-tools openssh-server >/dev/null
	@scripts/fetch-package --from bookworm x86_64 golang-1.19-go >/dev/null
	@scripts/fetch-perfetto >/dev/null
endif
	$(if $(filter 1,$(LTT_NO_BUILD)),,$(if $(BRIDGED),@$(MAKE) lttng $(CHOICE)))
	@/usr/bin/python3 -m pytest --arch=$(ARCH) --kernel=$(KERNEL) $(if $(BRIDGED),--lttng) \
		--flavour=$(FLAVOUR) $(if $(SANITIZED),--sanitize $(or $(TESTS),$(TOOL_TESTS)),$(TESTS))

fuzz fuzz-short:
	@scripts/install-deps build test fuzz
	@$(MAKE) -C tests/fuzz
	@tests/fuzz/run $(if $(filter fuzz,$@),--seconds=$(or $(FUZZ_SECONDS),60)) $(FUZZ_TARGETS)

test-all:
	@scripts/test-all

test-debian:
	@scripts/install-deps run test debian-test
	@$(MAKE) -j1 deb-tools deb-dkms ARCH=x86_64
	@/usr/bin/python3 -m pytest tests/debian $(TESTS)

STRESS = /usr/bin/python3 -m pytest tests/stress $(if $(SEED),--seed='$(SEED)') \
	$(if $(DURATION),--duration='$(DURATION)') $(TESTS)
STRESSED := ARCH=x86_64 KERNEL=6.12

stress:
	@scripts/install-deps build stock-7.3 run test stress
	@$(MAKE) kernel tools programs $(STRESSED) FLAVOUR=default
	@for flavour in debug rt vanilla; do \
		$(MAKE) kernel $(STRESSED) FLAVOUR=$$flavour || exit; done
	@$(MAKE) kernel ARCH=x86_64 KERNEL=7.3 FLAVOUR=stock
	@tests/stress/build-selftests
	@$(STRESS)

stress-short: SEED = 1
stress-short: DURATION = 30s
stress-short:
	@scripts/install-deps build run test stress
	@$(MAKE) kernel tools programs $(STRESSED) FLAVOUR=debug
	@$(STRESS) --short

export:
	@scripts/install-deps export $(if $(value KDIR),,linux-$(KERNEL))
	@scripts/export-series $(if $(filter 1,$(SIGNOFF)),--signoff) \
		$(if $(value KDIR),--tree $(call path,KDIR)) \
		$(KERNEL) $(if $(value OUT),$(call path,OUT))

apply unapply:
	$(if $(value KDIR),,$(error name the kernel tree: make $@ KDIR=DIR))
	@scripts/apply-series $(if $(filter unapply,$@),--undo) $(call path,KDIR)

check-configs:
	@scripts/install-deps build series configs
	@scripts/check-configs

GUEST := $(ARCH) $(KERNEL) $(FLAVOUR)
PLACE = $(call path,DESTDIR) $(call path,PREFIX)

MODULE_CHOICE = LTT_KDIR=$(call path,KDIR) LTT_DKMS=$(call path,DKMS)

# lttvm's kernel takes minutes to build, so lttvm is left out unless that kernel
# was asked for, its source is at hand, or it is built already. Under sudo, the
# source may be in another user's cache; the kernel is then installed as it is.
CACHE = $(or $(LTT_CACHE),$(or $(XDG_CACHE_HOME),$(HOME)/.cache)/ltt)
KERNEL_SOURCE = $(addsuffix /linux-source-$(KERNEL).tar.xz,/usr/src $(CACHE)/source)
BUILD_VM = $(or $(wildcard $(KERNEL_SOURCE)),$(filter 1,$(LTT_NO_BUILD)), \
	$(filter-out x86_64 6.12 default,$(GUEST)))
WITH_VM = $(or $(BUILD_VM),$(wildcard build/kernel/$(KERNEL)-$(ARCH)-$(FLAVOUR)/image))

install: $(if $(BUILD_VM),kernel) tools
	$(if $(WITH_VM),,@echo "ltt: lttvm is left out; on Debian, 'make install-vm' builds its kernel and adds it" >&2)
	@$(MODULE_CHOICE) packaging/install $(PLACE) $(GUEST) \
		tools $(if $(WITH_VM),lttvm guest) optional_module

install-vm: kernel tools
	@packaging/install $(PLACE) $(GUEST) lttvm guest

install-module:
	@$(MODULE_CHOICE) packaging/install $(PLACE) $(GUEST) module

install-tools: tools
	@packaging/install $(PLACE) $(GUEST) $(if $(CROSS_COMPILE),lttctl,tools)

uninstall:
	@packaging/install --undo $(PLACE) $(GUEST)

# One after the other. A bad CONFIG is refused before the long builds, and the
# test kernel is built before its objects are relinked under another name.
KERNEL_DEB = $(ARCH) $(KERNEL) $(if $(value CONFIG),$(call path,CONFIG))

deb:
	@scripts/install-deps build deb kernel-deb $(TARGET_DEPS)
	$(if $(value CONFIG),@packaging/kernel-deb --check $(KERNEL_DEB))
	@$(MAKE) deb-tools $(CHOICE)
	@$(MAKE) deb-dkms $(CHOICE)
	@$(MAKE) deb-vm $(CHOICE)
	@packaging/kernel-deb $(KERNEL_DEB)

deb-tools:
	@scripts/install-deps tools deb $(if $(CROSS_COMPILE),$(ARCH))
	@$(MAKE) tools $(CHOICE)
	@packaging/make-debs $(GUEST) tools $(if $(CROSS_COMPILE),lttctl)

deb-dkms:
	@scripts/install-deps deb
	@packaging/make-debs $(GUEST) dkms

deb-vm:
	@scripts/install-deps build deb $(TARGET_DEPS)
	@$(MAKE) kernel tools $(CHOICE)
	@packaging/make-debs $(GUEST) lttvm guest

deb-kernel:
	@scripts/install-deps build kernel-deb $(TARGET_DEPS)
	@packaging/kernel-deb $(KERNEL_DEB)

check-install:
	@scripts/install-deps build run export $(TARGET_DEPS)
	@scripts/check-install $(ARCH) $(KERNEL)

lint:
	@scripts/install-deps build stock test lint
	@scripts/lint

bench:
	@scripts/install-deps stock run bench $(if $(IS_STOCK),,build linux-6.1)
	@$(MAKE) kernel tools
	@bench/run $(or $(PARTS),$(IS_STOCK))

clean:
	rm -rf build
