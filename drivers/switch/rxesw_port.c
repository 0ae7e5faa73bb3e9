// SPDX-License-Identifier: GPL-2.0
/*
 * A packet's way through a port:
 *
 *   admit --> queue of its priority --> serialise --> wire --> the device
 *             strict; may be paused     frees the     the propagation delay
 *                                       buffer, marks and injected faults
 *
 * Pause frames skip the queues, but not the link.
 */

#include <linux/if_vlan.h>
#include <net/inet_ecn.h>
#include <trace/events/rxesw.h>

#include "rxesw.h"
#include "rxesw_roce.h"

struct rxesw_cb {
	u64 time;		/* when it was queued; on the wire, when it arrives */
	int ingress;		/* the port that it counts against; 0 if lossy */
	u32 ingress_serial;
};

static struct rxesw_cb *rxesw_cb(const struct sk_buff *skb)
{
	qdisc_cb_private_validate(skb, sizeof(struct rxesw_cb));
	return (struct rxesw_cb *)qdisc_skb_cb(skb)->data;
}

static u32 rxesw_frames(const struct sk_buff *skb)
{
	return skb_is_gso(skb) ? max_t(u32, skb_shinfo(skb)->gso_segs, 1) : 1;
}

/* What @skb takes in the buffer. */
static u32 rxesw_bytes(const struct sk_buff *skb)
{
	u32 tag = skb_vlan_tag_present(skb) ? VLAN_HLEN : 0;

	return rxe_frame_bytes(qdisc_pkt_len(skb) + tag) +
	       (rxesw_frames(skb) - 1) * (tag + ETH_FCS_LEN);
}

/* Forwarding has overwritten skb->priority, so the DSCP decides. */
static int rxesw_priority(const struct rxesw_switch *sw, struct sk_buff *skb)
{
	int dsfield = skb_get_dsfield(skb);

	return dsfield < 0 ? 0 : sw->dscp_prio[dsfield >> 2];
}

static struct rxesw_port *rxesw_ingress_port(struct rxesw_switch *sw,
					     const struct sk_buff *skb)
{
	struct rxesw_port *port = rxesw_port(sw, skb->skb_iif);
	struct net_device *ndev;

	if (port || !skb->skb_iif)
		return port;

	rcu_read_lock();
	ndev = dev_get_by_index_rcu(dev_net(skb->dev), skb->skb_iif);
	if (ndev && is_vlan_dev(ndev)) {
		ndev = vlan_dev_real_dev(ndev);
		if (net_eq(dev_net(ndev), dev_net(skb->dev)))
			port = rxesw_port(sw, ndev->ifindex);
	}
	rcu_read_unlock();
	return port;
}

static enum rxesw_drop rxesw_admit(struct rxesw_port *port, struct sk_buff *skb,
				   int prio)
{
	struct rxesw_port *from = rxesw_ingress_port(port->sw, skb);
	struct rxesw_pool *pool = &port->sw->pool;
	struct rxesw_cb *cb = rxesw_cb(skb);
	struct rxesw_ingress *in;
	enum rxesw_drop drop;
	bool was_xoff;

	cb->ingress = 0;
	if (!from || !(from->config.prio_pfc & BIT(prio)))
		return rxesw_admit_lossy(pool, port->queues[prio].backlog,
					 rxesw_bytes(skb));

	cb->ingress = qdisc_dev(from->sch)->ifindex;
	cb->ingress_serial = from->serial;
	in = &from->queues[prio].ingress;
	was_xoff = in->xoff;
	drop = rxesw_admit_lossless(pool, in, from->config.headroom,
				    rxesw_bytes(skb));
	/* A port that was reset has forgotten the pause that it had sent. */
	if (in->xoff && (!was_xoff || !from->queues[prio].refresh_at))
		rxesw_kick(from);
	return drop;
}

/* Takes the first packet of a queue out of the buffer. */
static struct sk_buff *rxesw_release(struct rxesw_port *port, int prio)
{
	struct rxesw_queue *queue = &port->queues[prio];
	struct sk_buff *skb = __skb_dequeue(&queue->packets);
	const struct rxesw_cb *cb = rxesw_cb(skb);
	struct rxesw_switch *sw = port->sw;
	u32 bytes = rxesw_bytes(skb);
	struct rxesw_ingress *in;
	struct rxesw_port *from;
	bool was_xoff;

	queue->backlog -= bytes;
	if (!cb->ingress) {
		rxesw_release_lossy(&sw->pool, bytes);
		return skb;
	}

	from = rxesw_port(sw, cb->ingress);
	if (!from || from->serial != cb->ingress_serial)
		return skb;

	in = &from->queues[prio].ingress;
	was_xoff = in->xoff;
	rxesw_release_lossless(&sw->pool, in, bytes);
	if (in->xoff != was_xoff)
		rxesw_kick(from);
	return skb;
}

static void rxesw_count_drop(struct rxesw_port *port, int prio, enum rxesw_drop cause)
{
	static const char * const names[RXESW_DROPS] = {
		[RXESW_DROP_THRESHOLD] = "threshold",
		[RXESW_DROP_BUFFER] = "buffer",
		[RXESW_DROP_HEADROOM] = "headroom",
		[RXESW_DROP_FLUSH] = "flush",
		[RXESW_DROP_INJECTED] = "injected",
	};

	port->queues[prio].drops[cause]++;
	trace_rxesw_drop(qdisc_dev(port->sch), prio, names[cause],
			 port->queues[prio].backlog);
}

static bool rxesw_store(struct rxesw_port *port, struct sk_buff *skb)
{
	int prio = rxesw_priority(port->sw, skb);
	enum rxesw_drop drop = rxesw_admit(port, skb, prio);
	struct rxesw_queue *queue = &port->queues[prio];

	if (drop != RXESW_ADMITTED) {
		rxesw_count_drop(port, prio, drop);
		return false;
	}

	rxesw_cb(skb)->time = rxe_clock_now();
	__skb_queue_tail(&queue->packets, skb);
	queue->backlog += rxesw_bytes(skb);
	queue->peak = max(queue->peak, queue->backlog);
	return true;
}

int rxesw_enqueue(struct sk_buff *skb, struct Qdisc *sch, struct sk_buff **to_free)
{
	struct rxesw_port *port = qdisc_priv(sch);
	bool stored;

	/* The packet has left its sender: nothing but PFC pushes back. */
	skb_orphan(skb);

	spin_lock(&port->sw->lock);
	stored = rxesw_store(port, skb);
	spin_unlock(&port->sw->lock);
	if (!stored)
		return qdisc_drop(skb, sch, to_free);

	qdisc_qstats_backlog_inc(sch, skb);
	sch->q.qlen++;
	return NET_XMIT_SUCCESS;
}

static void rxesw_mark(struct rxesw_port *port, struct sk_buff *skb, int prio)
{
	struct rxesw_queue *queue = &port->queues[prio];
	u32 ppm = rxesw_mark_ppm(&port->config.ecn, queue->backlog);

	if (ppm && port->config.prio_ecn & BIT(prio) &&
	    reciprocal_scale(prandom_u32_state(&port->rnd), RXESW_PPM) < ppm &&
	    !skb_cow_head(skb, 0) && INET_ECN_set_ce(skb)) {
		queue->marked++;
		trace_rxesw_mark(qdisc_dev(port->sch), prio,
				 ppm < RXESW_PPM ? "ramp" : "above-max", queue->backlog);
	}
}

/* Writes the port's state into a packet that has just been serialised. */
static void rxesw_report(struct rxesw_port *port, struct sk_buff *skb)
{
	struct rxe_telemetry_slot slot;
	struct rxesw_roce roce;
	u64 backlog = 0;
	int prio;

	if (!port->config.telemetry || !rxesw_parse_roce(skb, &roce) ||
	    !roce.telemetry_bytes)
		return;

	for (prio = 0; prio < RXE_PRIOS; prio++)
		backlog += port->queues[prio].backlog;
	slot.time = cpu_to_be32(port->link_free.ns);
	slot.sent = cpu_to_be32(port->wire_bytes);
	slot.queue = cpu_to_be16(rxe_telemetry_pack_queue(backlog));
	slot.rate = cpu_to_be16(rxe_telemetry_pack_rate(port->config.speed));
	rxesw_stamp(skb, &roce, &slot, port->id);
}

/* Gives @skb, which has been waiting since @ready, its time on the link. */
static void rxesw_serialise(struct rxesw_port *port, struct sk_buff *skb,
			    u64 ready, u64 now)
{
	u64 start = rxe_clock_backdate(max(port->link_free.ns, ready), now);
	u32 bytes = rxesw_bytes(skb) + rxesw_frames(skb) * RXE_WIRE_GAP;

	rxe_pace_advance(&port->link_free, start, bytes, port->config.speed);
	port->wire_bytes += bytes;
	rxesw_cb(skb)->time = port->link_free.ns + port->config.delay;
}

/* Counts a packet that the port made itself as one that it holds. */
static void rxesw_adopt(struct rxesw_port *port, struct sk_buff *skb)
{
	qdisc_qstats_backlog_inc(port->sch, skb);
	port->sch->q.qlen++;
}

static bool rxesw_arrives_before(struct rb_node *a, const struct rb_node *b)
{
	return rxesw_cb(rb_to_skb(a))->time < rxesw_cb(rb_to_skb(b))->time;
}

/* Late packets wait apart, so that the others stay in a plain queue. */
static void rxesw_propagate(struct rxesw_port *port, struct sk_buff *skb,
			    u64 extra_delay)
{
	rxesw_cb(skb)->time += extra_delay;
	if (extra_delay)
		rb_add_cached(&skb->rbnode, &port->late, rxesw_arrives_before);
	else
		__skb_queue_tail(&port->wire, skb);
}

static void rxesw_propagate_with_faults(struct rxesw_port *port,
					struct sk_buff *skb, int prio)
{
	struct rxesw_fate fate;
	struct sk_buff *copy;

	if (!rxesw_faults_apply(&port->faults, skb, &fate)) {
		rxesw_propagate(port, skb, 0);
		return;
	}

	if (fate.drop) {
		rxesw_count_drop(port, prio, RXESW_DROP_INJECTED);
		qdisc_qstats_drop(port->sch);
		qdisc_qstats_backlog_dec(port->sch, skb);
		port->sch->q.qlen--;
		kfree_skb_reason(skb, SKB_DROP_REASON_QDISC_DROP);
		return;
	}

	while (fate.copies--) {
		copy = skb_copy(skb, GFP_ATOMIC);
		if (!copy)
			break;
		rxesw_adopt(port, copy);
		rxesw_propagate(port, copy, fate.delay + fate.copy_delay[fate.copies]);
	}
	rxesw_propagate(port, skb, fate.delay);
}

/* The packet on the link that arrives first, if there is any. */
static struct sk_buff *rxesw_next_arrival(struct rxesw_port *port)
{
	struct sk_buff *late = rb_to_skb(rb_first_cached(&port->late));
	struct sk_buff *skb = skb_peek(&port->wire);

	if (late && (!skb || rxesw_cb(late)->time <= rxesw_cb(skb)->time))
		return late;
	return skb;
}

static void rxesw_take_off_link(struct rxesw_port *port, struct sk_buff *skb)
{
	if (skb == skb_peek(&port->wire)) {
		__skb_unlink(skb, &port->wire);
		return;
	}

	/* The tree's node lay over these three. */
	rb_erase_cached(&skb->rbnode, &port->late);
	skb->next = NULL;
	skb->prev = NULL;
	skb->dev = qdisc_dev(port->sch);
}

static bool rxesw_send_pause(struct rxesw_port *port, u64 now)
{
	struct sk_buff *skb = rxesw_pfc_frame(port, now);

	if (!skb)
		return false;

	qdisc_skb_cb(skb)->pkt_len = skb->len;
	rxesw_adopt(port, skb);
	rxesw_serialise(port, skb, now, now);
	rxesw_propagate(port, skb, 0);
	return true;
}

static bool rxesw_send_packet(struct rxesw_port *port, u64 now)
{
	struct rxesw_queue *queue;
	struct sk_buff *skb;
	int prio;

	for (prio = RXE_PRIOS - 1; prio >= 0; prio--) {
		queue = &port->queues[prio];
		if (!queue->backlog || rxe_paused(&queue->pause, now))
			continue;

		skb = rxesw_release(port, prio);
		rxesw_mark(port, skb, prio);
		queue->tx_packets++;
		queue->tx_bytes += rxesw_bytes(skb);
		rxesw_serialise(port, skb,
				max(rxesw_cb(skb)->time, queue->pause.until), now);
		rxesw_report(port, skb);
		rxesw_propagate_with_faults(port, skb, prio);
		return true;
	}
	return false;
}

static bool rxesw_has_arrival(struct rxesw_port *port, u64 now)
{
	struct sk_buff *skb = rxesw_next_arrival(port);

	return skb && rxesw_cb(skb)->time <= now;
}

/*
 * Sends what the link has had time for. Returns when it can send again.
 * If the device is slower than the link, packets wait in the buffer.
 */
static u64 rxesw_run_link(struct rxesw_port *port, u64 *now)
{
	u64 next;
	int prio;

	spin_lock(&port->sw->lock);
	*now = rxe_clock_now();
	while (port->link_free.ns <= *now && !rxesw_has_arrival(port, *now) &&
	       (rxesw_send_pause(port, *now) || rxesw_send_packet(port, *now)))
		;

	next = rxesw_pfc_due(port, *now);
	for (prio = 0; prio < RXE_PRIOS; prio++)
		if (port->queues[prio].backlog)
			next = min(next, port->queues[prio].pause.until);
	spin_unlock(&port->sw->lock);

	return max3(next, port->link_free.ns, *now + 1);
}

struct sk_buff *rxesw_dequeue(struct Qdisc *sch)
{
	struct rxesw_port *port = qdisc_priv(sch);
	struct sk_buff *skb;
	u64 now, next;

	next = rxesw_run_link(port, &now);

	skb = rxesw_next_arrival(port);
	if (rxesw_has_arrival(port, now)) {
		rxesw_take_off_link(port, skb);
		qdisc_qstats_backlog_dec(sch, skb);
		qdisc_bstats_update(sch, skb);
		sch->q.qlen--;
		return skb;
	}

	if (skb)
		next = min(next, rxesw_cb(skb)->time);
	if (next != RXE_NEVER)
		qdisc_watchdog_schedule_ns(&port->timer, rxe_clock_to_kernel(next));
	return NULL;
}

/* The device went down, or the qdisc is going away. */
void rxesw_reset(struct Qdisc *sch)
{
	struct rxesw_port *port = qdisc_priv(sch);
	struct sk_buff_head dropped;
	struct sk_buff *skb;
	int prio;

	qdisc_watchdog_cancel(&port->timer);
	if (!port->sw)
		return;

	__skb_queue_head_init(&dropped);
	while ((skb = rxesw_next_arrival(port))) {
		rxesw_take_off_link(port, skb);
		__skb_queue_tail(&dropped, skb);
	}

	spin_lock_bh(&port->sw->lock);
	for (prio = 0; prio < RXE_PRIOS; prio++) {
		struct rxesw_queue *queue = &port->queues[prio];

		for (; queue->backlog; rxesw_count_drop(port, prio, RXESW_DROP_FLUSH))
			__skb_queue_tail(&dropped, rxesw_release(port, prio));
		rxe_pause_cancel(&queue->pause, rxe_clock_now());
		queue->refresh_at = 0;
	}
	spin_unlock_bh(&port->sw->lock);

	__skb_queue_purge(&dropped);
}
