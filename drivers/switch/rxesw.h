/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A data-centre switch made of qdiscs. Linux forwards; the rxesw qdisc on each
 * port supplies the queues, the link and PFC, and the ports of one network
 * namespace share a buffer.
 */
#ifndef RXESW_H
#define RXESW_H

#include <linux/prandom.h>
#include <linux/xarray.h>
#include <net/pkt_sched.h>
#include <rxeplus/clock.h>
#include <rxeplus/link.h>
#include <rxeplus/pace.h>
#include <rxeplus/pause.h>

#include "rxesw_buffer.h"
#include "rxesw_fault.h"

/* One for each network namespace, which owns it. */
struct rxesw_switch {
	/*
	 * Guards the switch and its ports, since a packet that leaves by one
	 * port can resume another. Nests inside a qdisc's lock, so a port never
	 * sends for another: it asks it to.
	 */
	spinlock_t lock;
	struct xarray ports;	/* by ifindex; changed under RTNL too */
	u32 last_serial;
	u64 buffer;
	struct rxesw_pool pool;
	u8 dscp_prio[RXE_DSCPS];
};

struct rxesw_port_config {
	u64 speed;
	u64 delay;
	u64 seed;
	u32 headroom;
	bool headroom_is_set;
	bool telemetry;
	u8 prio_pfc;
	u8 prio_ecn;
	struct rxesw_ecn ecn;
};

struct rxesw_queue {
	struct sk_buff_head packets;
	u64 backlog;
	struct rxe_pause pause;		/* by the neighbour */

	struct rxesw_ingress ingress;
	u64 refresh_at;			/* our pause of the neighbour, or 0 */

	u64 tx_packets;
	u64 tx_bytes;
	u64 peak;
	u64 marked;
	u64 drops[RXESW_DROPS];
	u64 tx_pause;
	u64 rx_pause;
};

/* The private part of its qdisc. */
struct rxesw_port {
	struct rxesw_switch *sw;	/* NULL until it has joined */
	struct Qdisc *sch;
	u32 serial;			/* tells it from an earlier port */
	struct rxesw_port_config config;
	struct rnd_state rnd;
	struct rxesw_queue queues[RXE_PRIOS];
	struct rxe_pace link_free;
	u32 wire_bytes;			/* ever, for telemetry */
	u16 id;				/* its part of a path's */
	struct rxesw_faults faults;

	/* Under the qdisc's lock alone. */
	struct sk_buff_head wire;	/* sent, and not yet arrived */
	struct rb_root_cached late;	/* the same, but delayed by a fault */
	struct qdisc_watchdog timer;
};

/* rxesw_main.c; all but the first need the switch's lock */
struct rxesw_switch *rxesw_switch(const struct net *net);
struct rxesw_port *rxesw_port(struct rxesw_switch *sw, int ifindex);
u32 rxesw_auto_headroom(const struct rxesw_port *port,
			const struct rxesw_port_config *config);
u64 rxesw_set_aside(struct rxesw_switch *sw, u32 reserve);
void rxesw_resize_pool(struct rxesw_switch *sw);

/* rxesw_port.c */
int rxesw_enqueue(struct sk_buff *skb, struct Qdisc *sch,
		  struct sk_buff **to_free);
struct sk_buff *rxesw_dequeue(struct Qdisc *sch);
void rxesw_reset(struct Qdisc *sch);

/* Makes a port look at its state again. Needs the switch's lock. */
static inline void rxesw_kick(struct rxesw_port *port)
{
	/* Not __netif_schedule(): this leaves a deactivated qdisc alone. */
	netif_schedule_queue(port->sch->dev_queue);
}

/* rxesw_pfc.c; the functions need the switch's lock */
extern struct packet_type rxesw_pfc_packet_type;
u64 rxesw_pfc_due(const struct rxesw_port *port, u64 now);
struct sk_buff *rxesw_pfc_frame(struct rxesw_port *port, u64 now);

/* rxesw_nl.c */
extern const struct rxe_switch_ops rxesw_nl_ops;

/* rxesw_nl_fault.c */
int rxesw_fault_add(struct genl_info *info, int ifindex);
int rxesw_fault_flush(struct genl_info *info, int ifindex);
int rxesw_fault_fill(struct sk_buff *msg, struct net *net, int ifindex,
		     unsigned long position);

#endif /* RXESW_H */
