/* Nodes as ARMCI reports them, and the scopes that follow from them. */
#ifndef FARSIDE_ARMCI_DOMAIN_H
#define FARSIDE_ARMCI_DOMAIN_H

#include "armci/group.h"

/* Collective. */
void fs_domains_start(void);
int fs_domain_size(void);

/* The members of `group` in one of its scopes, which the caller need not be among. */
struct fs_group *fs_scope_of(const char *call, int scope, struct fs_group *group);

#endif
