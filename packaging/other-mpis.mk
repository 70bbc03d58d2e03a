# Each further ABI has a whole build of its own in other-mpis/ABI. Its libraries, headers and helpers
# are installed with $(libdir)/farside/ABI as their prefix. The rest of the installation serves all.
OTHER_ABIS = $(foreach pair,$(OTHER_MPIS),$(firstword $(subst =, ,$(pair))))
mpicc_of = $(patsubst $1=%,%,$(filter $1=%,$(MPI_ABI)=$(MPICC) $(OTHER_MPIS)))
prefix_of = $(libdir)/farside/$1

# A folder that has a build in it cannot be the source of another, so that one gets a copy.
OTHER_SOURCE = $(if $(filter .,$(srcdir)),$(abs_builddir)/other-mpis/source,$(abs_srcdir))
$(abs_builddir)/other-mpis/source/configure: $(wildcard $(SOURCES) $(EXTRA_DIST)) Makefile tools/paths.h
	$(AM_V_GEN)$(MKDIR_P) other-mpis && \
	$(MAKE) $(AM_MAKEFLAGS) distdir distdir=other-mpis/source >/dev/null && touch $@

.PRECIOUS: other-mpis/%/config.status
other-mpis/%/config.status: config.status | $(OTHER_SOURCE)/configure
	$(AM_V_GEN)options=$$($(SHELL) ./config.status --config) && $(MKDIR_P) $(@D) && cd $(@D) && \
	eval "$(SHELL) $(OTHER_SOURCE)/configure $$options" --quiet --cache-file=/dev/null \
		--srcdir=$(OTHER_SOURCE) --without-other-mpis CC=$(call mpicc_of,$*) $(call folders_of,$*,--)

# They are given to make again, which would otherwise pass down those of its own command line.
folders_of = $(addprefix $2,prefix=$(prefix_of) exec$(if $2,-,_)prefix=$(prefix_of) \
	libdir=$(prefix_of)/lib includedir=$(prefix_of)/include libexecdir=$(prefix_of)/libexec)
# The ABI is part of these libraries' names, so that LD_LIBRARY_PATH cannot put the first build's in
# their place.
in_other = -C other-mpis/$1 $(AM_MAKEFLAGS) $(call folders_of,$1) LIBRARY_RELEASE='-release $1'
OTHER_PARTS = libLTLIBRARIES pkglibexecPROGRAMS includeHEADERS pkgconfigDATA

all-local: $(OTHER_ABIS:%=all-for-%)
all-for-%: other-mpis/%/config.status
	$(MAKE) $(call in_other,$*) all

# pkg-config finds every build's modules in one folder, as farside-armci-ABI and farside-shim-ABI.
install-exec-local: $(OTHER_ABIS:%=install-for-%)
install-for-%: all-for-%
	for part in $(OTHER_PARTS); do $(MAKE) $(call in_other,$*) install-$$part || exit; done
install-data-local: $(addprefix install-modules-for-,$(MPI_ABI) $(OTHER_ABIS))
install-modules-for-%: $(pkgconfig_DATA)
	$(MKDIR_P) '$(DESTDIR)$(pkgconfigdir)' && for name in armci shim; do \
		sed -e 's|^mpicc=.*|mpicc=$(call mpicc_of,$*)|' -e "s|^Name:.*|&-$*|" \
		$(if $(filter $*,$(OTHER_ABIS)),-e 's|^libdir=.*|&/farside/$*/lib|') \
		packaging/farside-$$name.pc >packaging/farside-$$name-$*.pc && \
		$(INSTALL_DATA) packaging/farside-$$name-$*.pc '$(DESTDIR)$(pkgconfigdir)' || exit; done
CLEANFILES += packaging/farside-*-*.pc

uninstall-local: $(OTHER_ABIS:%=uninstall-for-%)
	for abi in $(MPI_ABI) $(OTHER_ABIS); do for name in armci shim; do \
		rm -f '$(DESTDIR)$(pkgconfigdir)'/farside-$$name-$$abi.pc; done; done
uninstall-for-%: other-mpis/%/config.status
	$(MAKE) $(call in_other,$*) $(OTHER_PARTS:%=uninstall-%)

clean-local:
	rm -rf other-mpis
