# SPDX-License-Identifier: GPL-2.0
# Sets ksrc to the kernel source tree, or stops if that tree does not fit.

stock_dir := drivers/infiniband/sw/rxe
source_needs := $(stock_dir)/rxe.c tools/net/ynl/ynl-gen-c.py
source_advice := KSRC must name a full Linux 6.12 source tree; leave it unset to use Debian's

ksrc := $(abspath $(or $(KSRC),$(call cached,source)))

ifneq ($(words $(ksrc)),1)
$(error '$(KSRC)' has a space in its path. $(source_advice))
endif
ifeq ($(wildcard $(ksrc)/Makefile),)
$(error $(ksrc) has no Makefile. $(source_advice))
endif

source_series := $(shell sed -En '1,9s/^(VERSION|PATCHLEVEL) = //p' $(ksrc)/Makefile | paste -sd.)
ifneq ($(source_series),6.12)
$(error $(ksrc) is $(if $(source_series),Linux $(source_series),not Linux). $(source_advice))
endif

$(foreach file,$(source_needs),\
	$(if $(wildcard $(ksrc)/$(file)),,$(error $(ksrc) has no $(file). $(source_advice))))
