// SPDX-License-Identifier: GPL-2.0
/*
 * RDMA as one host has it: only its own device, and timeouts that are stretched as the lab's time is.
 *
 * GID 0 of Soft-RoCE is a link-local IPv6 address, which no switch would route. Programs take it
 * by default, so here it stands for the host's IPv4 address. Others were written for InfiniBand
 * and know only LIDs. So each host gets one, which likewise stands for its address.
 */

#include <arpa/inet.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include <infiniband/verbs.h>
#include <rdma/rdma_cma.h>

#include "host.h"
#include "rocelab/model/address.h"
#include "rocelab/model/qp_timeout.h"

/* IPv6 is off on a host's device, so its one address comes right after the default GID. */
#define IPV4_GID 1
#define HOP_LIMIT 64

/* dlsym() would give the oldest version. A library that was opened privately is not "next". */
static void *next(const char *library, const char *name, const char *version)
{
	void *found = dlvsym(RTLD_NEXT, name, version);

	return found ?: dlvsym(dlopen(library, RTLD_LAZY), name, version);
}

#define VERBS_SINCE(name, version) ((__typeof__(&(name)))next("libibverbs.so.1", #name, version))
#define VERBS(name) VERBS_SINCE(name, "IBVERBS_1.1")
#define CM(name) ((__typeof__(&(name)))next("librdmacm.so.1", #name, "RDMACM_1.0"))

#undef ibv_get_device_list
EXPORT struct ibv_device **ibv_get_device_list(int *num_devices)
{
	struct ibv_device **devices = VERBS(ibv_get_device_list)(NULL);
	int count = 0;

	for (int i = 0; devices && devices[i]; i++)
		if (!strcmp(devices[i]->name, setting("ROCELAB_RDMA_DEVICE")))
			devices[count++] = devices[i];
	if (devices)
		devices[count] = NULL;
	if (num_devices)
		*num_devices = count;
	return devices;
}

static union ibv_gid gid_of(uint32_t address)
{
	union ibv_gid gid = { .raw = { [10] = 0xff, 0xff } };

	memcpy(gid.raw + 12, &(uint32_t){ htonl(address) }, sizeof(address));
	return gid;
}

static void show_gid(uint32_t index, union ibv_gid *gid)
{
	if (!index)
		*gid = gid_of(own_address());
}

EXPORT int ibv_query_gid(struct ibv_context *context, uint8_t port_num, int index,
			 union ibv_gid *gid)
{
	return VERBS(ibv_query_gid)(context, port_num, index ?: IPV4_GID, gid);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
EXPORT int _ibv_query_gid_ex(struct ibv_context *context, uint32_t port_num, uint32_t gid_index,
			     struct ibv_gid_entry *entry, uint32_t flags, size_t entry_size)
{
	int ret = VERBS_SINCE(_ibv_query_gid_ex, "IBVERBS_1.11")(context, port_num, gid_index,
								 entry, flags, entry_size);

	if (!ret)
		show_gid(gid_index, &entry->gid);
	return ret;
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
EXPORT ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries,
				    size_t max_entries, uint32_t flags, size_t entry_size)
{
	ssize_t count = VERBS_SINCE(_ibv_query_gid_table, "IBVERBS_1.11")(
		context, entries, max_entries, flags, entry_size);

	if (count > 0)
		show_gid(entries->gid_index, &entries->gid);
	return count;
}

static __typeof__(((struct verbs_context *)NULL)->query_port) query_port;

static int query_port_with_lid(struct ibv_context *context, uint8_t port_num,
			       struct ibv_port_attr *attr, size_t attr_size)
{
	int ret = query_port(context, port_num, attr, attr_size);

	if (!ret)
		attr->lid = own_address() - first_address() + 1;
	return ret;
}

/* ibv_query_port() is compiled into the program, and calls this member. */
EXPORT struct ibv_context *ibv_open_device(struct ibv_device *device)
{
	struct ibv_context *context = VERBS(ibv_open_device)(device);
	struct verbs_context *whole = context ? verbs_get_ctx_op(context, query_port) : NULL;

	if (whole) {
		query_port = whole->query_port;
		whole->query_port = query_port_with_lid;
	}
	return context;
}

static void make_routable(struct ibv_ah_attr *path)
{
	if (!path->is_global && path->dlid && path->dlid <= ADDRESS_BLOCK) {
		path->is_global = true;
		path->grh =
			(struct ibv_global_route){ .dgid = gid_of(first_address() + path->dlid - 1),
						   .hop_limit = HOP_LIMIT };
	}
	if (path->is_global && !path->grh.sgid_index)
		path->grh.sgid_index = IPV4_GID;
}

EXPORT struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct ibv_ah_attr copy = *attr;

	make_routable(&copy);
	return VERBS(ibv_create_ah)(pd, &copy);
}

/*
 * On old kernels, such as 5.10, Soft-RoCE's library looks up the neighbour itself, and finds none
 * for an address of this machine. The kernel only compares the result with its device's own.
 */
EXPORT int ibv_resolve_eth_l2_from_gid(struct ibv_context *context, struct ibv_ah_attr *attr,
				       uint8_t eth_mac[ETHERNET_LL_SIZE], uint16_t *vid)
{
	struct sockaddr_in6 peer = { AF_INET6 };

	memcpy(&peer.sin6_addr, attr->grh.dgid.raw, sizeof(peer.sin6_addr));
	if (vid || !is_other_host((struct sockaddr *)&peer))
		return VERBS(ibv_resolve_eth_l2_from_gid)(context, attr, eth_mac, vid);
	memset(eth_mac, 0, ETHERNET_LL_SIZE);
	return 0;
}

/* A timeout of 0 is none. */
EXPORT int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int attr_mask)
{
	uint8_t least = timeout_exponent(strtoull(setting("ROCELAB_TIMEOUT_NS"), NULL, 10));
	struct ibv_qp_attr copy = *attr;

	if (attr_mask & IBV_QP_TIMEOUT && copy.timeout && copy.timeout < least)
		copy.timeout = least;
	if (attr_mask & IBV_QP_AV)
		make_routable(&copy.ah_attr);
	return VERBS(ibv_modify_qp)(qp, &copy, attr_mask);
}

/* The host's address in place of none, or of "any". */
static struct sockaddr *or_own(struct sockaddr *given, struct sockaddr_in *own)
{
	const struct sockaddr_in6 *v6 = (const void *)given;
	const struct sockaddr_in *v4 = (const void *)given;

	*own = (struct sockaddr_in){ AF_INET };
	if (given && given->sa_family != AF_UNSPEC) {
		if (given->sa_family == AF_INET ? v4->sin_addr.s_addr != INADDR_ANY :
						  given->sa_family != AF_INET6 ||
							  !IN6_IS_ADDR_UNSPECIFIED(&v6->sin6_addr))
			return given;
		own->sin_port = v4->sin_port;
	}
	own->sin_addr.s_addr = htonl(own_address());
	return own->sin_addr.s_addr ? (struct sockaddr *)own : given;
}

EXPORT int rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *addr)
{
	struct sockaddr_in own;

	return CM(rdma_bind_addr)(id, or_own(addr, &own));
}

/* Without a source, the route to another host would be the loopback device. */
EXPORT int rdma_resolve_addr(struct rdma_cm_id *id, struct sockaddr *src_addr,
			     struct sockaddr *dst_addr, int timeout_ms)
{
	struct sockaddr_in own;

	return CM(rdma_resolve_addr)(id, id->verbs ? src_addr : or_own(src_addr, &own), dst_addr,
				     timeout_ms);
}
