# SPDX-License-Identifier: GPL-2.0
#
#   make            the module (kmod/sch_roce.ko) for KDIR, and the tools (build/)
#   make install    both, under DESTDIR and PREFIX; "make uninstall" removes them
#   make lint       every linter
#   make bench      instructions a packet, in a VM

RELEASE := 0.1.0

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
# tc looks for plug-ins in one directory only, whatever our prefix is.
TC_LIB_DIR ?= $(or $(shell grep -aom1 '/usr/lib[a-z0-9_/-]*/\?tc' \
	$$(PATH=$$PATH:/usr/sbin:/sbin command -v tc) /dev/null -h | head -n1),/usr/lib/tc)
BUILD ?= build

KRELEASE = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' $(KDIR)/include/generated/utsrelease.h)
MODULE_DIR = /lib/modules/$(KRELEASE)/updates
# Type information needs pahole and the kernel's own vmlinux, and nothing uses it.
KBUILD = $(MAKE) -C $(KDIR) CONFIG_DEBUG_INFO_BTF_MODULES=

all: module tools

include tools/tools.mk
include selftests/selftests.mk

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

install: install-module install-tools

install-module: module
	install -D -m 644 kmod/sch_roce.ko $(DESTDIR)$(MODULE_DIR)/sch_roce.ko
	$(if $(DESTDIR),,depmod $(KRELEASE))

install-tools: tools
	install -D $(BUILD)/bin/rocectl $(DESTDIR)$(PREFIX)/sbin/rocectl
	install -D -m 644 $(BUILD)/tc/q_roce.so $(DESTDIR)$(TC_LIB_DIR)/q_roce.so
	install -D -m 644 uapi/linux/sch_roce.h $(DESTDIR)$(PREFIX)/include/linux/sch_roce.h

uninstall: headers
	rm -f $(addprefix $(DESTDIR),$(MODULE_DIR)/sch_roce.ko $(PREFIX)/sbin/rocectl \
		$(TC_LIB_DIR)/q_roce.so $(PREFIX)/include/linux/sch_roce.h)
	$(if $(DESTDIR),,depmod $(KRELEASE))

lint bench:
	scripts/$@

clean:
	rm -rf $(BUILD) Module.symvers modules.order .*.cmd .*.o
	rm -f $(foreach dir,kmod kmod/wire, \
		$(addprefix $(dir)/,*.o *.ko *.mod *.mod.c .*.cmd .*.d .*.o modules.order))

.PHONY: all headers module guest-module install install-module install-tools uninstall
.PHONY: lint bench clean
