# SPDX-License-Identifier: GPL-2.0
# Building the modules. The top Makefile includes this. It is installed with their
# source, and then builds them for rocelab's VMs.

# Type information needs pahole and the kernel's own vmlinux, and nothing uses it.
KBUILD = $(MAKE) -C $(KDIR) CONFIG_DEBUG_INFO_BTF_MODULES=

headers:
	@test -e $(KDIR)/Makefile || { echo "There are no kernel headers in $(KDIR)." \
		"Install them (Debian: linux-headers-$$(uname -r)), or set KDIR." \
		"scripts/demo and scripts/test need none." >&2; exit 1; }

module: headers
	+$(KBUILD) M=$(CURDIR) modules

# The module for another kernel, built in MODULE_BUILD from links to the source.
guest-module: headers
	@mkdir -p $(MODULE_BUILD)/kmod/wire
	@find $(MODULE_BUILD) -type l -delete
	@ln -s $(abspath Kbuild uapi) $(MODULE_BUILD)
	@ln -s $(abspath kmod/Kbuild $(filter-out %.mod.c,$(wildcard kmod/*.[ch]))) $(MODULE_BUILD)/kmod
	@ln -s $(abspath kmod/wire/Kbuild $(filter-out %.mod.c,$(wildcard kmod/wire/*.[ch]))) \
		$(MODULE_BUILD)/kmod/wire
	+$(KBUILD) M=$(abspath $(MODULE_BUILD)) modules

.PHONY: headers module guest-module
