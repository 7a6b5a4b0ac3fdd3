// SPDX-License-Identifier: GPL-2.0
/* Building a lab: namespaces, wires, ports and routes, in that order. */

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "dilation.h"
#include "ethernet.h"
#include "fabric.h"
#include "hosts.h"
#include "machine.h"
#include "netns.h"
#include "sysctl.h"

#include <linux/rocewire.h>
#include <linux/rtnetlink.h>

/* 198.19.0.0/16 is set aside for testing networks. */
#define FIRST_ADDRESS 0xc6130000

#define LOOPBACK_INDEX 1
#define WATCHDOG_NS (200 * MILLISECOND_NS)
#define CARRIER_WAIT_NS (120 * SECOND_NS)

bool fabric_is_possible(struct error *why_not)
{
	struct generic genl = {};
	struct netlink nl = {};
	bool possible = false;

	if (geteuid())
		error_set(why_not, "only root can build a lab here");
	else if (generic_open(&genl, why_not))
		error_set(why_not, "sch_roce cannot be loaded here");
	else if (netlink_open(&nl, NETLINK_ROUTE, why_not) || !wire_is_available(&nl))
		error_set(why_not, "rocewire cannot be loaded here");
	else
		possible = true;
	netlink_close(&genl.nl);
	netlink_close(&nl);
	return possible;
}

struct room *fabric_room(struct fabric *fabric, uint32_t node)
{
	return fabric->lab->nodes[node].is_host ? &fabric->hosts : &fabric->switches[node];
}

static uint32_t first_address(const struct fabric *fabric)
{
	return FIRST_ADDRESS + MAX(fabric->site->slot, 0) * SLOT_HOSTS;
}

uint32_t fabric_address(const struct fabric *fabric, uint32_t host)
{
	return first_address(fabric) + fabric->lab->nodes[host].number;
}

struct mac fabric_mac(uint32_t end)
{
	return (struct mac){ { 0x02, 0x47, 0x91, 0, end >> 8, end } };
}

static void put_default(struct values *values, unsigned int attr, uint64_t value)
{
	if (!values_have(values, attr))
		values_put(values, attr, value);
}

/* In the modelled time. The kernel's own 200 ms for the watchdog would not be dilated. */
static struct settings settings_of(const struct lab *lab, uint32_t end)
{
	struct settings settings = lab->profiles[lab_end(lab, end)->profile];
	uint64_t bps = lab->cables[end / 2].bps;
	uint64_t watchdog_ns = MAX(WATCHDOG_NS, 4 * LONGEST_PAUSE_BITS * SECOND_NS / bps);

	values_put(&settings.port, ROCE_A_PORT_RATE, bps);
	put_default(&settings.port, ROCE_A_PORT_WATCHDOG_DETECT, watchdog_ns);
	put_default(&settings.port, ROCE_A_PORT_WATCHDOG_RESTORE, watchdog_ns);
	if (!lab_node_of(lab, end)->is_host)
		put_default(&settings.port, ROCE_A_PORT_WRED_SEED,
			    (uint32_t)lab_random(lab, STREAM_WRED, end) | 1);
	return settings;
}

static void raise_to(struct values *values, unsigned int attr, uint64_t least)
{
	values->value[attr] = MAX(values->value[attr], least);
}

/* The kernel's least times are meant for the real clock, so they are no limit to a modelled one. */
static struct settings dilated_settings_of(const struct lab *lab, uint32_t end, uint64_t factor)
{
	struct settings settings = settings_of(lab, end);

	dilate_settings(&settings, factor);
	raise_to(&settings.port, ROCE_A_PORT_WATCHDOG_DETECT, MILLISECOND_NS);
	raise_to(&settings.port, ROCE_A_PORT_WATCHDOG_RESTORE, MILLISECOND_NS);
	raise_to(&settings.port, ROCE_A_PORT_FLOW_TIMEOUT, SECOND_NS);
	return settings;
}

/* Have the kernel judge each kind of port, in the user's units, before anything is made. */
int fabric_check(struct fabric *fabric, const struct lab *lab, struct error *err)
{
	uint64_t *judged_at = checked(calloc(lab->profile_count, sizeof(*judged_at)));
	struct generic genl = {};
	int ret = 0;

	*fabric = (struct fabric){ lab, .home = -1, .hosts.fd = -1, .refused_profile = NONE };
	for (uint32_t end = 0; !ret && end < lab_end_count(lab); end++) {
		uint32_t profile = lab_end(lab, end)->profile;
		struct settings settings;

		if (judged_at[profile] == lab->cables[end / 2].bps)
			continue;
		judged_at[profile] = lab->cables[end / 2].bps;
		settings = dilated_settings_of(lab, end, 1);
		ret = port_rehearse(&genl, 0, &(struct request){ &settings, .replace = true }, err);
		fabric->refused_profile = ret ? profile : NONE;
	}
	netlink_close(&genl.nl);
	free(judged_at);
	return ret;
}

static int stop_if_asked(struct error *err)
{
	return interrupted ? fail(err, "interrupted") : 0;
}

/* The caller is in it. */
static int open_room(struct room *room, struct error *err)
{
	room->sock = room->fd < 0 ? NULL : rtnl_open(err);
	if (!room->sock)
		return -1;
	return netlink_open(&room->route, NETLINK_ROUTE, err) ?: generic_open(&room->generic, err);
}

static int make_room(struct fabric *fabric, struct room *room, const char *name, struct error *err)
{
	room->fd = netns_create(fabric->site->name, name, err);
	if (open_room(room, err) || sysctl_set(1, err, "ipv6/conf/default/disable_ipv6"))
		return -1;
	/* Until a namespace has a local address, the kernel takes every gateway for a broadcast. */
	return rtnl_set_up(room->sock, LOOPBACK_INDEX, true, err);
}

static bool has_several_paths(const struct router *router)
{
	for (size_t i = 0; i < router->group_count; i++)
		if (router->groups[i].count > 1)
			return true;
	return false;
}

/* The kernel's own hash has a new key at each boot, so a switch with a choice gets a seeded one. */
static int make_switch(struct fabric *fabric, uint32_t node, struct error *err)
{
	const struct lab *lab = fabric->lab;
	struct values settings = lab->nodes[node].settings;
	struct room *room = &fabric->switches[node];

	if (has_several_paths(&fabric->routing.routers[node]) || lab->fault_count)
		put_default(&settings, ROCE_A_SWITCH_BALANCE_SEED,
			    (uint32_t)lab_random(lab, STREAM_ECMP, node));

	if (make_room(fabric, room, lab->nodes[node].name, err) ||
	    sysctl_set(1, err, "ipv4/ip_forward") || sysctl_set(0, err, "ipv4/ip_early_demux") ||
	    sysctl_set(1, err, "ipv4/fib_multipath_hash_policy") ||
	    sysctl_set(0, err, "ipv4/conf/all/rp_filter") ||
	    sysctl_set(0, err, "ipv4/conf/default/rp_filter") ||
	    switch_set(&room->generic, &(struct switch_request){ &settings }, err))
		return fail_in(err, "%s", lab->nodes[node].name);
	return stop_if_asked(err);
}

static int make_rooms(struct fabric *fabric, struct error *err)
{
	int ret;

	if (fabric->site->slot >= 0) {
		fabric->hosts.fd = netns_open_own();
		ret = open_room(&fabric->hosts, err);
	} else {
		ret = make_room(fabric, &fabric->hosts, "hosts", err);
	}
	for (uint32_t node = 0; !ret && node < fabric->lab->node_count; node++)
		ret = fabric->lab->nodes[node].is_host ? 0 : make_switch(fabric, node, err);
	return netns_enter(fabric->home, ret ? &(struct error){} : err) ?: ret;
}

static struct port_name device_name(const struct fabric *fabric, uint32_t end)
{
	const struct node *node = lab_node_of(fabric->lab, end);
	struct port_name name;

	if (!node->is_host)
		return lab_port_name(fabric->lab, end);
	if (fabric->site->slot >= 0)
		return hosts_device_name(fabric->site, node->number);
	snprintf(name.text, sizeof(name.text), "%s", node->name);
	return name;
}

static int make_wire(struct fabric *fabric, uint32_t index, struct error *err)
{
	const struct lab *lab = fabric->lab;
	const struct cable *cable = &lab->cables[index];
	struct values settings = {};
	struct port_name names[2];
	struct wire_end ends[2];

	for (uint32_t side = 0, end = 2 * index; side < 2; side++, end++) {
		bool at_home = lab_node_of(lab, end)->is_host && fabric->site->slot >= 0;

		names[side] = device_name(fabric, end);
		ends[side] = (struct wire_end){ names[side].text, fabric_room_of(fabric, end)->fd,
						at_home ? 0 : FIRST_INDEX + end, fabric_mac(end) };
	}
	values_put(&settings, ROCEWIRE_A_SPEED, dilate_rate(cable->bps, fabric->dilation));
	values_put(&settings, ROCEWIRE_A_DELAY, dilate_time(cable->delay_ns, fabric->dilation));
	values_put(&settings, ROCEWIRE_A_LOSS, cable->loss);
	values_put(&settings, ROCEWIRE_A_SEED, (uint32_t)lab_random(lab, STREAM_LOSS, index));
	if (wire_add(&fabric_room_of(fabric, 2 * index)->route, ends, lab_mtu(lab), &settings, err))
		return fail_in(err, "cannot make the link %s", names[0].text);

	for (int side = 0; side < 2; side++)
		fabric->ifindexes[2 * index + side] =
			ends[side].ifindex ?: if_nametoindex(names[side].text);
	return stop_if_asked(err);
}

/*
 * A host of the packet engine has no IP stack to speak of. Its frames come to another
 * address than its device's, so the kernel lets go of them at once, without routing.
 */
static struct mac mac_beyond(const struct fabric *fabric, uint32_t end)
{
	struct mac mac = fabric_mac(end ^ 1);

	mac.bytes[3] = lab_node_of(fabric->lab, end ^ 1)->is_host && fabric->site->slot < 0;
	return mac;
}

static int make_port(struct fabric *fabric, uint32_t end, struct error *err)
{
	struct settings settings = dilated_settings_of(fabric->lab, end, fabric->dilation);
	const struct node *node = lab_node_of(fabric->lab, end);
	struct port port = { .ifindex = fabric->ifindexes[end] };
	struct room *room = fabric_room_of(fabric, end);
	struct mac mac = mac_beyond(fabric, end);
	bool has_stack = !node->is_host || fabric->site->slot >= 0;

	if (qdisc_add(&room->route, &port, &(struct request){ &settings }, err) ||
	    (node->is_host && has_stack && hosts_tune_device(device_name(fabric, end).text, err)) ||
	    rtnl_set_up(room->sock, port.ifindex, true, err) ||
	    (has_stack && rtnl_add_gateway(room->sock, port.ifindex, &mac, err)))
		return fail_in(err, "%s, its port to %s", node->name,
			       lab_port_name(fabric->lab, end).text);
	return stop_if_asked(err);
}

static int set_route(struct fabric *fabric, uint32_t node, const struct route *route, bool add,
		     struct error *err)
{
	unsigned int *ifindexes = checked(calloc(route->group->count + 1, sizeof(*ifindexes)));
	const struct rtnl_route_spec spec = { RT_TABLE_MAIN, first_address(fabric) + route->first,
					      32 - route->bits, ifindexes, route->group->count };
	int ret;

	for (size_t i = 0; i < route->group->count; i++)
		ifindexes[i] = fabric->ifindexes[route->group->ends[i]];
	ret = rtnl_set_route(fabric->switches[node].sock, &spec, add, err);
	free(ifindexes);
	return ret ? fail_in(err, "%s", fabric->lab->nodes[node].name) : 0;
}

static const struct route *same_prefix(const struct router *router, const struct route *route)
{
	for (size_t i = 0; i < router->route_count; i++)
		if (router->routes[i].first == route->first &&
		    router->routes[i].bits == route->bits)
			return &router->routes[i];
	return NULL;
}

static bool same_way(const struct route *a, const struct route *b)
{
	return a && a->group->count == b->group->count &&
	       !memcmp(a->group->ends, b->group->ends, a->group->count * sizeof(*a->group->ends));
}

/* Change only what differs. The longer prefixes, which come last, go in first. */
static int install(struct fabric *fabric, uint32_t node, const struct router *old,
		   const struct router *new, struct error *err)
{
	for (size_t i = new->route_count; i--;)
		if (!same_way(same_prefix(old, &new->routes[i]), &new->routes[i]) &&
		    set_route(fabric, node, &new->routes[i], true, err))
			return -1;
	for (size_t i = 0; i < old->route_count; i++)
		if (!same_prefix(new, &old->routes[i]) &&
		    set_route(fabric, node, &old->routes[i], false, err))
			return -1;
	return 0;
}

/* Route round the cables that are down. */
int fabric_reroute(struct fabric *fabric, struct error *err)
{
	struct routing new;
	int ret = 0;

	routing_init(&new, fabric->lab, fabric->down);
	routing_summarise(&new);
	for (uint32_t node = 0; !ret && node < fabric->lab->node_count; node++)
		ret = install(fabric, node, &fabric->routing.routers[node], &new.routers[node],
			      err);
	routing_free(&fabric->routing);
	fabric->routing = new;
	return ret;
}

/* A port starts only when the kernel has noticed its carrier. */
static int await_carrier(struct fabric *fabric, uint32_t end, uint64_t deadline_ns,
			 struct error *err)
{
	struct wire_state state;

	while (!wire_get(&fabric_room_of(fabric, end)->route, fabric->ifindexes[end], &state,
			 err) &&
	       !stop_if_asked(err)) {
		if (state.running)
			return 0;
		if (now_ns() > deadline_ns)
			return fail(err, "a link of %s does not come up",
				    lab_node_of(fabric->lab, end)->name);
		sleep_ns(10 * MILLISECOND_NS);
	}
	return -1;
}

/* After fabric_check(). */
int fabric_build(struct fabric *fabric, struct site *site, uint64_t dilation, struct error *err)
{
	const struct lab *lab = fabric->lab;
	uint64_t deadline_ns;
	int ret;

	raise_file_limit();
	fabric->site = site;
	fabric->dilation = dilation;
	fabric->home = netns_open_own();
	fabric->switches = checked(calloc(lab->node_count, sizeof(*fabric->switches)));
	fabric->ifindexes = checked(calloc(lab_end_count(lab), sizeof(*fabric->ifindexes)));
	fabric->down = checked(calloc(lab->cable_count, sizeof(*fabric->down)));
	routing_init(&fabric->routing, lab, NULL);

	ret = make_rooms(fabric, err);
	for (uint32_t cable = 0; !ret && cable < lab->cable_count; cable++)
		ret = make_wire(fabric, cable, err);
	for (uint32_t end = 0; !ret && end < lab_end_count(lab); end++)
		ret = make_port(fabric, end, err);
	ret = ret ?: fabric_reroute(fabric, err);
	for (uint32_t node = 0; !ret && site->slot >= 0 && node < lab->node_count; node++)
		ret = lab->nodes[node].is_host ?
			      hosts_add(fabric, node, err) ?: stop_if_asked(err) :
			      0;

	deadline_ns = now_ns() + CARRIER_WAIT_NS;
	for (uint32_t end = 0; !ret && end < lab_end_count(lab); end++)
		ret = await_carrier(fabric, end, deadline_ns, err);
	return ret;
}

int fabric_read_port(struct fabric *fabric, uint32_t end, struct port *port, struct error *err)
{
	port->ifindex = fabric->ifindexes[end];
	return qdisc_get(&fabric_room_of(fabric, end)->route, port, err);
}

static void close_room(struct room *room)
{
	if (room->fd > 0)
		close(room->fd);
	netlink_close(&room->route);
	netlink_close(&room->generic.nl);
	nl_socket_free(room->sock);
}

/* The lab stays up. */
void fabric_close(struct fabric *fabric)
{
	for (size_t node = 0; fabric->switches && node < fabric->lab->node_count; node++)
		close_room(&fabric->switches[node]);
	close_room(&fabric->hosts);
	if (fabric->home >= 0)
		close(fabric->home);
	routing_free(&fabric->routing);
	free(fabric->switches);
	free(fabric->ifindexes);
	free(fabric->down);
}
