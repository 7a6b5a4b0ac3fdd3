/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_NET_NET_NAMESPACE_H
#define SHIM_NET_NET_NAMESPACE_H

#include <linux/kernel.h>

struct shim_router;

struct net {
	void *generic; /* there is one pernet subsystem */
	u32 hash_seed;
	const struct shim_router *router; /* NULL if its devices are hosts' NICs */
};

struct sock {
	struct net *net;
	unsigned short sk_family, sk_type;
	bool sk_kern_sock;
};

#define sk_fullsock(sk) true

struct pernet_operations {
	int (*init)(struct net *net);
	void (*exit)(struct net *net);
	unsigned int *id;
	size_t size;
};

int register_pernet_subsys(struct pernet_operations *ops);
/* A namespace's number stands for its descriptor. */
struct net *get_net_ns_by_fd(int fd);

#define unregister_pernet_subsys(ops) ((void)0)
#define net_generic(net, id) ((net)->generic)
#define get_net(net) (net)
#define put_net(net) ((void)0)
#define sock_net(sk) ((sk)->net)

#endif /* SHIM_NET_NET_NAMESPACE_H */
