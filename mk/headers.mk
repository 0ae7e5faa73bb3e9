# SPDX-License-Identifier: GPL-2.0
# Sets kdir to the headers to build against, or stops if their kernel does not fit.

headers_need := MODULES INET NET_SCHED NET_UDP_TUNNEL CRYPTO_CRC32 INFINIBAND \
	INFINIBAND_USER_ACCESS INFINIBAND_VIRT_DMA
headers_advice := KDIR must name the headers or build directory of a Linux 6.12 kernel, \
	such as /lib/modules/RELEASE/build; leave it unset to use Debian's

kdir := $(abspath $(or $(KDIR),$(call cached,$(KERNEL))/headers))

ifneq ($(words $(kdir)),1)
$(error '$(KDIR)' has a space in its path. $(headers_advice))
endif

$(foreach file,include/config/auto.conf include/generated/utsrelease.h Module.symvers,\
	$(if $(wildcard $(kdir)/$(file)),,$(error $(kdir) has no $(file). $(headers_advice))))

headers_release := $(subst ",,$(lastword $(file <$(kdir)/include/generated/utsrelease.h)))
ifeq ($(filter 6.12.% 6.12-%,$(headers_release)),)
$(error $(kdir) is for Linux $(headers_release). $(headers_advice))
endif

headers_config := $(file <$(kdir)/include/config/auto.conf)
headers_lack := $(strip $(foreach option,$(addprefix CONFIG_,$(headers_need)),\
	$(if $(filter $(option)=%,$(headers_config)),,$(option))))
ifneq ($(headers_lack),)
$(error The kernel of $(kdir) lacks $(headers_lack), which the modules need)
endif
ifneq ($(filter CONFIG_RDMA_RXE=y,$(headers_config)),)
$(error The kernel of $(kdir) has rxe built in; replacing it needs CONFIG_RDMA_RXE=m)
endif
