// SPDX-License-Identifier: GPL-2.0
/* A wire's transmit queue, as memory pressure comes and goes. */

#include <linux/etherdevice.h>

#include "os/memory_params.h"
#include "shim.h"
#include "unit.h"
#include "wire/wire.h"

#define FRAME_BYTES 1000
#define ROUNDS 200

static struct roce_memlimit *memlimit;
static struct net_device *near, *far;

static void setup_end(struct net_device *dev)
{
	const struct rocewire_settings settings = { .bps = 1000000000, .delay_ns = NSEC_PER_MSEC };
	struct rocewire *wire = netdev_priv(dev);

	dev->mtu = ETH_DATA_LEN;
	dev->flags = IFF_UP;
	dev->carrier = true;
	dev->tstats = netdev_alloc_pcpu_stats(struct pcpu_sw_netstats);
	wire->flight.memlimit = memlimit;
	rocewire_cable_init(dev);
	rocewire_cable_set(dev, &settings, true);
	rocewire_cable_open(dev);
}

static void add_wire(void)
{
	shim_boot(&(struct shim_callbacks){ .alarm = shim_stop }, 1);
	memlimit = roce_memlimit_create(SZ_1G);
	near = shim_alloc_netdev(sizeof(struct rocewire), "near", setup_end);
	far = shim_alloc_netdev(sizeof(struct rocewire), "far", setup_end);
	((struct rocewire *)netdev_priv(near))->peer = far;
	((struct rocewire *)netdev_priv(far))->peer = near;
}

/* Also into a stopped queue: on another CPU, a timer may restart it too soon. */
static void send_frame(void)
{
	struct sk_buff *skb = alloc_skb(FRAME_BYTES, GFP_KERNEL);

	memset(skb_put(skb, FRAME_BYTES), 0, FRAME_BYTES);
	skb->dev = near;
	rocewire_xmit(skb, near);
}

TEST(the_queue_runs_again_once_all_has_arrived)
{
	const struct rocewire_flight *flight;

	add_wire();
	flight = &((struct rocewire *)netdev_priv(far))->flight;
	for (int i = 0; i < ROUNDS; i++) {
		for (int frames = random_in(1, 100); frames; frames--) {
			if (!random_in(0, 19))
				memlimit->pressure_bytes = random_in(0, 1) * SZ_1G;
			send_frame();
			shim_set_alarm(shim_now_ns() + random_in(0, 30 * NSEC_PER_USEC));
			shim_run(UINT64_MAX);
		}
		assert_false(shim_run(UINT64_MAX));
		assert_false(near->txq.stopped);
	}
	assert_true(flight->throttled > ROUNDS);
	assert_int_equal(far->tstats->rx_packets, near->tstats->tx_packets);
}

RUN_TESTS(T(the_queue_runs_again_once_all_has_arrived))
