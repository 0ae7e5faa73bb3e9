// SPDX-License-Identifier: GPL-2.0
/* The pause frames that a switch port sends and obeys. */

#include <trace/events/rxesw.h>

#include "rxesw.h"

static bool rxesw_wants_pause(const struct rxesw_port *port, int prio)
{
	return port->queues[prio].ingress.xoff && port->config.prio_pfc & BIT(prio);
}

/* When the neighbour must next be told about @prio. */
static u64 rxesw_prio_due(const struct rxesw_port *port, int prio, u64 now)
{
	u64 refresh_at = port->queues[prio].refresh_at;

	if (rxesw_wants_pause(port, prio))
		return refresh_at ?: now;
	return refresh_at ? now : RXE_NEVER;
}

u64 rxesw_pfc_due(const struct rxesw_port *port, u64 now)
{
	u64 due = RXE_NEVER;
	int prio;

	for (prio = 0; prio < RXE_PRIOS; prio++)
		due = min(due, rxesw_prio_due(port, prio, now));
	return due;
}

/*
 * The frame that is due, if any. A pause is as long as can be, is refreshed
 * half way, and is ended by a resume.
 */
struct sk_buff *rxesw_pfc_frame(struct rxesw_port *port, u64 now)
{
	struct net_device *ndev = qdisc_dev(port->sch);
	struct rxe_pfc_request req = {};
	struct sk_buff *skb;
	int prio;

	if (rxesw_pfc_due(port, now) > now)
		return NULL;

	/* If this fails, the frame is still due next time. */
	skb = netdev_alloc_skb(ndev, ETH_ZLEN);
	if (!skb)
		return NULL;

	for (prio = 0; prio < RXE_PRIOS; prio++) {
		struct rxesw_queue *queue = &port->queues[prio];

		if (rxesw_prio_due(port, prio, now) > now)
			continue;

		req.prios |= BIT(prio);
		queue->refresh_at = 0;
		req.quanta[prio] = rxesw_wants_pause(port, prio) ? RXE_PFC_QUANTA_MAX : 0;
		trace_rxesw_pause(ndev, prio, true, req.quanta[prio]);
		if (!req.quanta[prio])
			continue;

		queue->refresh_at = now + rxe_pause_ns(RXE_PFC_QUANTA_MAX / 2,
						       port->config.speed);
		queue->tx_pause++;
	}

	rxe_pfc_build(skb_put_zero(skb, ETH_ZLEN), ndev->dev_addr, &req);
	skb->protocol = htons(ETH_P_PAUSE);
	skb_reset_mac_header(skb);
	skb_set_network_header(skb, ETH_HLEN);
	return skb;
}

static void rxesw_pfc_obey(struct rxesw_port *port,
			   const struct rxe_pfc_request *req)
{
	u64 now = rxe_clock_now();
	int prio;

	for (prio = 0; prio < RXE_PRIOS; prio++) {
		struct rxesw_queue *queue = &port->queues[prio];

		if (!(req->prios & port->config.prio_pfc & BIT(prio)))
			continue;

		trace_rxesw_pause(qdisc_dev(port->sch), prio, false, req->quanta[prio]);
		queue->rx_pause += !!req->quanta[prio];
		rxe_pause_load(&queue->pause, now,
			       rxe_pause_ns(req->quanta[prio], port->config.speed),
			       0);
	}
	rxesw_kick(port);
}

static int rxesw_pfc_receive(struct sk_buff *skb, struct net_device *ndev,
			     struct packet_type *type, struct net_device *orig)
{
	struct rxesw_switch *sw = rxesw_switch(dev_net(ndev));
	struct rxe_pfc_request req;
	struct rxesw_port *port;

	if (rxe_pfc_read(skb, &req)) {
		spin_lock(&sw->lock);
		port = rxesw_port(sw, ndev->ifindex);
		if (port)
			rxesw_pfc_obey(port, &req);
		spin_unlock(&sw->lock);
	}
	consume_skb(skb);
	return NET_RX_SUCCESS;
}

struct packet_type rxesw_pfc_packet_type __read_mostly = {
	.type = cpu_to_be16(ETH_P_PAUSE),
	.func = rxesw_pfc_receive,
};
