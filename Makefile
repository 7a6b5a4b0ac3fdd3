# SPDX-License-Identifier: GPL-2.0
#
#   make            the modules (kmod/sch_roce.ko, kmod/wire/rocewire.ko) for KDIR, and the tools (build/)
#   make install    both, under DESTDIR and PREFIX; "make uninstall" removes them
#   make lint       every linter
#   make bench      instructions a packet, in a VM

RELEASE := 0.1.0

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
# tc looks for plug-ins in one directory only, whatever our prefix is.
TC_LIB_DIR ?= $(or $(shell grep -aom1 '/usr/lib[a-z0-9_/-]*/\?tc' \
	$$(PATH=$$PATH:/usr/sbin:/sbin command -v tc) /dev/null -h | head -n1),/usr/lib/tc)
IP_LIB_DIR ?= $(dir $(TC_LIB_DIR))ip
BUILD ?= build

KRELEASE = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' $(KDIR)/include/generated/utsrelease.h)
MODULE_DIR = /lib/modules/$(KRELEASE)/updates

all: module tools

include kmod/module.mk
include tools/tools.mk
include selftests/selftests.mk

install: install-module install-tools

install-module: module
	install -D -m 644 -t $(DESTDIR)$(MODULE_DIR) kmod/sch_roce.ko kmod/wire/rocewire.ko
	$(if $(DESTDIR),,depmod $(KRELEASE))

# What rocelab needs for a VM: the scripts, and the modules' source.
SHARED_FILES = Kbuild $(filter-out %.mod.c,$(wildcard $(addprefix kmod/,Kbuild *.mk *.[ch] \
	wire/Kbuild wire/*.[ch]) uapi/linux/*.h scenarios/* contrib/* \
	$(addprefix scripts/,vm lab-vm lib/* guest/*init guest/*.sh)))

install-tools: tools
	install -D $(BUILD)/bin/rocectl $(DESTDIR)$(PREFIX)/sbin/rocectl
	install -D $(BUILD)/bin/roce-healthd $(DESTDIR)$(PREFIX)/sbin/roce-healthd
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man8 Documentation/man/roce-healthd.8
	install -D -m 644 $(BUILD)/tc/q_roce.so $(DESTDIR)$(TC_LIB_DIR)/q_roce.so
	install -D $(BUILD)/bin/rocelab $(DESTDIR)$(PREFIX)/bin/rocelab
	install -D -m 644 $(BUILD)/$(PRELOAD) $(DESTDIR)$(PREFIX)/$(PRELOAD)
	install -D -m 644 $(BUILD)/ip/link_rocewire.so $(DESTDIR)$(IP_LIB_DIR)/link_rocewire.so
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/include/linux uapi/linux/*.h
	install -d $(DESTDIR)$(PREFIX)/share/sch_roce
	cp --parents $(SHARED_FILES) $(DESTDIR)$(PREFIX)/share/sch_roce
	chmod -R a+rX $(DESTDIR)$(PREFIX)/share/sch_roce

uninstall: headers
	rm -f $(addprefix $(DESTDIR),$(MODULE_DIR)/sch_roce.ko $(MODULE_DIR)/rocewire.ko \
		$(TC_LIB_DIR)/q_roce.so $(IP_LIB_DIR)/link_rocewire.so)
	rm -rf $(addprefix $(DESTDIR)$(PREFIX)/,sbin/rocectl bin/rocelab lib/sch_roce share/sch_roce \
		sbin/roce-healthd share/man/man8/roce-healthd.8 \
		include/linux/sch_roce.h include/linux/rocewire.h)
	$(if $(DESTDIR),,depmod $(KRELEASE))

lint bench:
	scripts/$@

clean:
	rm -rf $(BUILD) Module.symvers modules.order .*.cmd .*.o
	rm -f $(foreach dir,kmod kmod/wire, \
		$(addprefix $(dir)/,*.o *.ko *.mod *.mod.c .*.cmd .*.d .*.o modules.order))

.PHONY: all install install-module install-tools uninstall
.PHONY: lint bench clean
