# SPDX-License-Identifier: GPL-2.0
# The targets that users type; docs/building.md describes them.

include mk/common.mk

# Each step runs JOBS jobs of its own, and packages must arrive before anything is built.
.NOTPARALLEL:
.PHONY: all modules uml-modules debug-modules netlink tools demo clean

all: modules tools

# $(call for-kernel,KERNEL,MAKEFILE): run MAKEFILE for one of qemu/kernel's kernels.
for-kernel = $(MAKE) -f mk/$2.mk KERNEL=$1

netlink:
	@$(MAKE) -f mk/netlink.mk

modules: netlink
	@$(call for-kernel,debian,modules)

uml-modules debug-modules: %-modules: netlink
	@$(call for-kernel,$*,modules) KDIR=

# What qemu/run boots with.
guest-debian: modules
guest-uml: uml-modules
guest-debug: debug-modules
.PHONY: guest-debian guest-uml guest-debug
guest-debian guest-uml guest-debug: guest-%:
	@$(call for-kernel,$*,guest)

stock-guest-%: FORCE
	@$(call for-kernel,$*,guest) STOCK=1

# $(call ninja,TARGETS)
ninja = ninja -C build/cmake -j$(JOBS) $1

build/cmake/build.ninja: | netlink
	@cmake -S . -B build/cmake -G Ninja --log-level=WARNING -DCMAKE_CXX_FLAGS=-O1 \
		-DCMAKE_C_FLAGS=-O1 "-DCMAKE_PROJECT_INCLUDE=$(CURDIR)/mk/tools.cmake"

tools: netlink build/cmake/build.ninja
	@$(call ninja,tools)

demo: deps-build guest-uml build/cmake/build.ninja
	@$(call ninja,rxelab rxectl)
	build/bin/rxelab study incast --out build/demo

clean:
	rm -rf build

include mk/deps.mk
