// SPDX-License-Identifier: GPL-2.0
/* The switch's operations in the rxeplus netlink family. */

#include "rxesw.h"

static int rxesw_fill(struct sk_buff *msg, struct net *net)
{
	struct rxesw_switch *sw = rxesw_switch(net);
	struct rxesw_port *port;
	unsigned long ifindex;
	u32 ports = 0;
	int err;

	spin_lock_bh(&sw->lock);
	xa_for_each(&sw->ports, ifindex, port)
		ports++;
	err = rxe_nl_put_u64(msg, RXEPLUS_A_SWITCH_BUFFER_BYTES, sw->buffer) ?:
	      nla_put_u32(msg, RXEPLUS_A_SWITCH_ALPHA_PPM, sw->pool.alpha) ?:
	      nla_put_u32(msg, RXEPLUS_A_SWITCH_LOSSY_ALPHA_PPM, sw->pool.lossy_alpha) ?:
	      nla_put_u32(msg, RXEPLUS_A_SWITCH_RESERVE_BYTES, sw->pool.reserve) ?:
	      nla_put(msg, RXEPLUS_A_SWITCH_DSCP_PRIO, RXE_DSCPS, sw->dscp_prio) ?:
	      rxe_nl_put_u64(msg, RXEPLUS_A_SWITCH_POOL_BYTES, sw->pool.size) ?:
	      rxe_nl_put_u64(msg, RXEPLUS_A_SWITCH_POOL_USED_BYTES, sw->pool.used) ?:
	      nla_put_u32(msg, RXEPLUS_A_SWITCH_PORTS, ports);
	spin_unlock_bh(&sw->lock);
	return err;
}

static int rxesw_check_buffer(struct genl_info *info, struct rxesw_switch *sw,
			      u64 buffer, u32 reserve)
{
	u64 set_aside = rxesw_set_aside(sw, reserve);

	if (buffer > set_aside)
		return 0;

	GENL_SET_ERR_MSG_FMT(info, "buffer must exceed the %llu bytes of headroom and reserves",
			     set_aside);
	return -ERANGE;
}

static int rxesw_set(struct genl_info *info)
{
	struct rxesw_switch *sw = rxesw_switch(genl_info_net(info));
	struct nlattr **tb = info->attrs;
	struct rxesw_pool pool;
	u64 buffer;
	int err;

	err = rxe_nl_check_dscp_prio(tb[RXEPLUS_A_SWITCH_DSCP_PRIO], info->extack);
	if (err)
		return err;

	spin_lock_bh(&sw->lock);
	buffer = sw->buffer;
	pool = sw->pool;
	rxe_nl_update(buffer, tb[RXEPLUS_A_SWITCH_BUFFER_BYTES], u64);
	rxe_nl_update(pool.alpha, tb[RXEPLUS_A_SWITCH_ALPHA_PPM], u32);
	rxe_nl_update(pool.lossy_alpha, tb[RXEPLUS_A_SWITCH_LOSSY_ALPHA_PPM], u32);
	rxe_nl_update(pool.reserve, tb[RXEPLUS_A_SWITCH_RESERVE_BYTES], u32);

	err = rxesw_check_buffer(info, sw, buffer, pool.reserve);
	if (!err) {
		sw->buffer = buffer;
		sw->pool = pool;
		rxesw_resize_pool(sw);
		if (tb[RXEPLUS_A_SWITCH_DSCP_PRIO])
			nla_memcpy(sw->dscp_prio, tb[RXEPLUS_A_SWITCH_DSCP_PRIO],
				   RXE_DSCPS);
	}
	spin_unlock_bh(&sw->lock);
	return err;
}

static int rxesw_queue_fill(struct sk_buff *msg, const struct rxesw_queue *q,
			    int prio, u64 now)
{
	const struct rxesw_ingress *in = &q->ingress;
	const u64 counters[] = {
		[RXEPLUS_A_QUEUE_TX_PACKETS] = q->tx_packets,
		[RXEPLUS_A_QUEUE_TX_BYTES] = q->tx_bytes,
		[RXEPLUS_A_QUEUE_BACKLOG_BYTES] = q->backlog,
		[RXEPLUS_A_QUEUE_PEAK_BYTES] = q->peak,
		[RXEPLUS_A_QUEUE_MARKED] = q->marked,
		[RXEPLUS_A_QUEUE_DROP_THRESHOLD] = q->drops[RXESW_DROP_THRESHOLD],
		[RXEPLUS_A_QUEUE_DROP_BUFFER] = q->drops[RXESW_DROP_BUFFER],
		[RXEPLUS_A_QUEUE_DROP_HEADROOM] = q->drops[RXESW_DROP_HEADROOM],
		[RXEPLUS_A_QUEUE_DROP_FLUSH] = q->drops[RXESW_DROP_FLUSH],
		[RXEPLUS_A_QUEUE_TX_PAUSE] = q->tx_pause,
		[RXEPLUS_A_QUEUE_RX_PAUSE] = q->rx_pause,
		[RXEPLUS_A_QUEUE_PAUSED_NS] = rxe_pause_total(&q->pause, now),
		[RXEPLUS_A_QUEUE_INGRESS_BYTES] = in->reserved + in->shared +
						  in->headroom,
		[RXEPLUS_A_QUEUE_HEADROOM_PEAK_BYTES] = in->headroom_peak,
		[RXEPLUS_A_QUEUE_DROP_INJECTED] = q->drops[RXESW_DROP_INJECTED],
	};
	struct nlattr *nest;
	unsigned int attr;

	if (!memchr_inv(counters, 0, sizeof(counters)))
		return 0;

	nest = nla_nest_start(msg, RXEPLUS_A_SWITCH_PORT_QUEUE);
	if (!nest || nla_put_u8(msg, RXEPLUS_A_QUEUE_PRIORITY, prio))
		return -EMSGSIZE;
	for (attr = RXEPLUS_A_QUEUE_TX_PACKETS; attr < ARRAY_SIZE(counters); attr++)
		if (rxe_nl_put_u64(msg, attr, counters[attr]))
			return -EMSGSIZE;
	nla_nest_end(msg, nest);
	return 0;
}

static int rxesw_config_fill(struct sk_buff *msg, const struct rxesw_port_config *c)
{
	return rxe_nl_put_u64(msg, RXEPLUS_A_SWITCH_PORT_SPEED_BPS, c->speed) ?:
	       rxe_nl_put_u64(msg, RXEPLUS_A_SWITCH_PORT_DELAY_NS, c->delay) ?:
	       nla_put_u8(msg, RXEPLUS_A_SWITCH_PORT_PRIO_PFC, c->prio_pfc) ?:
	       nla_put_u32(msg, RXEPLUS_A_SWITCH_PORT_HEADROOM_BYTES, c->headroom) ?:
	       rxe_nl_put_flag(msg, RXEPLUS_A_SWITCH_PORT_HEADROOM_AUTO,
			       !c->headroom_is_set) ?:
	       nla_put_u8(msg, RXEPLUS_A_SWITCH_PORT_PRIO_ECN, c->prio_ecn) ?:
	       nla_put_u32(msg, RXEPLUS_A_SWITCH_PORT_ECN_MIN_BYTES, c->ecn.min) ?:
	       nla_put_u32(msg, RXEPLUS_A_SWITCH_PORT_ECN_MAX_BYTES, c->ecn.max) ?:
	       nla_put_u32(msg, RXEPLUS_A_SWITCH_PORT_ECN_PMAX_PPM, c->ecn.pmax) ?:
	       rxe_nl_put_u64(msg, RXEPLUS_A_SWITCH_PORT_SEED, c->seed) ?:
	       nla_put_u32(msg, RXEPLUS_A_SWITCH_PORT_TELEMETRY, c->telemetry);
}

static int rxesw_port_fill(struct sk_buff *msg, struct net *net, int ifindex)
{
	struct rxesw_switch *sw = rxesw_switch(net);
	struct rxesw_port *port;
	int prio, err = -EOPNOTSUPP;

	spin_lock_bh(&sw->lock);
	port = rxesw_port(sw, ifindex);
	if (port)
		err = nla_put_string(msg, RXEPLUS_A_SWITCH_PORT_DEV,
				     qdisc_dev(port->sch)->name) ?:
		      rxesw_config_fill(msg, &port->config);
	for (prio = 0; prio < RXE_PRIOS && !err; prio++)
		err = rxesw_queue_fill(msg, &port->queues[prio], prio,
				       rxe_clock_now());
	spin_unlock_bh(&sw->lock);
	return err;
}

static int rxesw_config_parse(struct genl_info *info, const struct rxesw_port *port,
			      struct rxesw_port_config *c)
{
	struct nlattr **tb = info->attrs;

	rxe_nl_update(c->speed, tb[RXEPLUS_A_SWITCH_PORT_SPEED_BPS], u64);
	rxe_nl_update(c->delay, tb[RXEPLUS_A_SWITCH_PORT_DELAY_NS], u64);
	rxe_nl_update(c->prio_pfc, tb[RXEPLUS_A_SWITCH_PORT_PRIO_PFC], u8);
	rxe_nl_update(c->headroom, tb[RXEPLUS_A_SWITCH_PORT_HEADROOM_BYTES], u32);
	rxe_nl_update(c->prio_ecn, tb[RXEPLUS_A_SWITCH_PORT_PRIO_ECN], u8);
	rxe_nl_update(c->ecn.min, tb[RXEPLUS_A_SWITCH_PORT_ECN_MIN_BYTES], u32);
	rxe_nl_update(c->ecn.max, tb[RXEPLUS_A_SWITCH_PORT_ECN_MAX_BYTES], u32);
	rxe_nl_update(c->ecn.pmax, tb[RXEPLUS_A_SWITCH_PORT_ECN_PMAX_PPM], u32);
	rxe_nl_update(c->seed, tb[RXEPLUS_A_SWITCH_PORT_SEED], u64);
	rxe_nl_update(c->telemetry, tb[RXEPLUS_A_SWITCH_PORT_TELEMETRY], u32);

	if (tb[RXEPLUS_A_SWITCH_PORT_HEADROOM_BYTES]) {
		if (tb[RXEPLUS_A_SWITCH_PORT_HEADROOM_AUTO]) {
			GENL_SET_ERR_MSG(info, "headroom cannot be both given and automatic");
			return -EINVAL;
		}
		c->headroom_is_set = true;
	} else if (tb[RXEPLUS_A_SWITCH_PORT_HEADROOM_AUTO]) {
		c->headroom_is_set = false;
	}
	if (!c->headroom_is_set)
		c->headroom = rxesw_auto_headroom(port, c);

	if (c->ecn.max && c->ecn.min > c->ecn.max) {
		GENL_SET_ERR_MSG_FMT(info, "ecn-min must be 0 to ecn-max, %u bytes",
				     c->ecn.max);
		return -ERANGE;
	}
	return 0;
}

static int rxesw_port_configure(struct genl_info *info, struct rxesw_port *port)
{
	struct rxesw_port_config old = port->config;
	struct rxesw_switch *sw = port->sw;
	int prio, err;

	err = rxesw_config_parse(info, port, &port->config) ?:
	      rxesw_check_buffer(info, sw, sw->buffer, sw->pool.reserve);
	if (err) {
		port->config = old;
		return err;
	}

	rxesw_resize_pool(sw);
	if (info->attrs[RXEPLUS_A_SWITCH_PORT_SEED])
		prandom_seed_state(&port->rnd, port->config.seed);
	for (prio = 0; prio < RXE_PRIOS; prio++)
		if (!(port->config.prio_pfc & BIT(prio)))
			rxe_pause_cancel(&port->queues[prio].pause, rxe_clock_now());
	rxesw_kick(port);
	return 0;
}

static int rxesw_port_set(struct genl_info *info, int ifindex)
{
	struct rxesw_switch *sw = rxesw_switch(genl_info_net(info));
	struct rxesw_port *port;
	int err;

	spin_lock_bh(&sw->lock);
	port = rxesw_port(sw, ifindex);
	err = port ? rxesw_port_configure(info, port) : -EOPNOTSUPP;
	spin_unlock_bh(&sw->lock);
	return err;
}

const struct rxe_switch_ops rxesw_nl_ops = {
	.fill = rxesw_fill,
	.set = rxesw_set,
	.port_fill = rxesw_port_fill,
	.port_set = rxesw_port_set,
	.fault_add = rxesw_fault_add,
	.fault_flush = rxesw_fault_flush,
	.fault_fill = rxesw_fault_fill,
};
