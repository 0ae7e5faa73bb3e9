// SPDX-License-Identifier: GPL-2.0
/*
 * What an RC requester has on the wire. rxe counts a packet as sent when it
 * builds it; the window, the RTT and the timeout must count from when it left.
 */

#include "rxe_plus.h"

/* Keeps PSNs comparable when the algorithm sets no window. */
#define RXE_WINDOW_MAX_PSNS	(1 << 20)

static s32 rxe_psn_diff(u32 a, u32 b)
{
	return psn_compare(a, b) >> 8;
}

static void rxe_window_restart_clock(struct rxe_flow *flow, u64 now)
{
	flow->window.quiet_since = now;
	flow->window.quiet_paused =
		rxe_pause_total(&rxe_flow_band(flow)->pause, now);
}

/* How far ahead of its completer rxe's requester may build. */
u32 rxe_flow_max_psns(struct rxe_qp *qp)
{
	/* Loopback never starts a window. Only this task writes the flag. */
	return qp->flow.window.started ? RXE_WINDOW_MAX_PSNS :
					 RXE_MAX_UNACKED_PSNS;
}

static void rxe_window_move(struct rxe_window *win, u32 psn)
{
	win->acked = psn;
	win->asked = psn;
	win->next = psn;
	win->probes = 0;
}

void rxe_window_start(struct rxe_flow *flow, u32 psn)
{
	if (!flow->window.started)
		rxe_window_move(&flow->window, psn);
	flow->window.started = true;
}

void rxe_window_rewind(struct rxe_flow *flow, u32 psn)
{
	struct rxe_window *win = &flow->window;

	if (!win->started)
		return;

	win->rewound = max(rxe_psn_diff(win->next + win->rewound, psn), 0);
	rxe_window_move(win, psn);
}

u32 rxe_window_inflight(const struct rxe_flow *flow)
{
	return (flow->window.next - flow->window.acked) & BTH_PSN_MASK;
}

static bool rxe_window_full(const struct rxe_flow *flow)
{
	return flow->cc.window &&
	       (u64)rxe_window_inflight(flow) * flow->cc.mtu >= flow->cc.window;
}

bool rxe_window_open(const struct rxe_flow *flow)
{
	const struct rxe_window *win = &flow->window;

	/* If the window has shrunk, only another packet can ask for an ACK. */
	return !rxe_window_full(flow) || rxe_psn_diff(win->asked, win->acked) <= 0;
}

/* Asks twice a window, so that one half is sent while the other is answered. */
static bool rxe_window_wants_ack(const struct rxe_flow *flow)
{
	const struct rxe_window *win = &flow->window;
	u32 unasked = (win->next - win->asked) & BTH_PSN_MASK;

	if (unasked >= RXE_MAX_PKT_PER_ACK)
		return true;
	if (flow->cc.window && 2ULL * unasked * flow->cc.mtu >= flow->cc.window)
		return true;
	return rxe_window_full(flow) && rxe_psn_diff(win->asked, win->acked) <= 0;
}

static void rxe_window_probe(struct rxe_window *win, u32 psn, u64 now)
{
	u8 slot = (win->probe_head + win->probes) % RXE_RTT_PROBES;

	if (win->probes == RXE_RTT_PROBES)
		return;
	win->probe_psn[slot] = psn;
	win->probe_time[slot] = now;
	win->probes++;
}

/* Retires the probes up to @psn. Returns the round trip of @psn, or 0. */
static u64 rxe_window_rtt(struct rxe_window *win, u32 psn, u64 now)
{
	u64 rtt = 0;

	while (win->probes &&
	       rxe_psn_diff(win->probe_psn[win->probe_head], psn) <= 0) {
		if (win->probe_psn[win->probe_head] == psn)
			rtt = now - win->probe_time[win->probe_head];
		win->probe_head = (win->probe_head + 1) % RXE_RTT_PROBES;
		win->probes--;
	}

	if (rtt)
		win->srtt = win->srtt ? (7 * win->srtt + rtt) / 8 : rtt;
	return rtt;
}

void rxe_window_sent(struct rxe_flow *flow, struct sk_buff *skb, u64 now)
{
	struct rxe_window *win = &flow->window;
	struct rxe_tx_cb *cb = rxe_tx_cb(skb);

	win->is_long = cb->is_long;
	cb->resent = win->rewound;
	win->rewound -= min(win->rewound, cb->psns);
	win->next = (cb->psn + cb->psns) & BTH_PSN_MASK;

	if (!__bth_ack(rxe_tx_bth(skb)) && !rxe_window_wants_ack(flow))
		return;

	__bth_set_ack(rxe_tx_bth(skb), true);
	if (rxe_psn_diff(win->asked, win->acked) <= 0)
		rxe_window_restart_clock(flow, now);
	win->asked = win->next;

	/* An ACK does not say which copy it answers. */
	if (!cb->resent)
		rxe_window_probe(win, cb->psn, now);
}

void rxe_window_response(struct rxe_flow *flow, struct rxe_pkt_info *pkt, u64 now)
{
	struct rxe_window *win = &flow->window;
	bool nak = pkt->mask & RXE_AETH_MASK &&
		   (aeth_syn(pkt) & AETH_TYPE_MASK) != AETH_ACK;
	s32 psns;

	if (!win->started)
		return;

	rxe_window_restart_clock(flow, now);

	/* After a rewind, an ACK can cover more than we have sent again. */
	psns = min_t(s32, rxe_psn_diff(pkt->psn + !nak, win->acked),
		     rxe_window_inflight(flow));
	if (psns <= 0)
		return;

	win->acked = (win->acked + psns) & BTH_PSN_MASK;
	rxe_cc_event(flow, acked, .now = now, .bytes = (u64)psns * flow->cc.mtu,
		     .rtt = nak ? 0 : rxe_window_rtt(win, pkt->psn, now));
	rxe_sched_wake(flow, now);
}

/* For how much longer the peer may stay silent. */
static u64 rxe_window_patience(struct rxe_flow *flow, u64 now)
{
	const struct rxe_pause *pause = &rxe_flow_band(flow)->pause;
	struct rxe_qp *qp = flow_to_qp(flow);
	u64 timeout = 4096ULL << qp->attr.timeout;
	struct rxe_window *win = &flow->window;
	u64 quiet;

	if (!win->started)
		return 0;

	/* The peer owes us nothing while the packet that asks is still here. */
	if (rxe_psn_diff(win->asked, READ_ONCE(qp->comp.psn)) <= 0 &&
	    rxe_window_open(flow))
		return skb_queue_empty(&flow->lanes[RXE_LANE_REQUESTS].queue) ?
			       0 : timeout;

	quiet = now - win->quiet_since;

	/* A long flow that ignores pauses may be dropped during one. */
	if (!win->is_long || flow->nic->pfc.response != RXEPLUS_RESPONSE_SHORT) {
		if (rxe_paused(pause, now))
			return timeout;
		quiet -= min(quiet, rxe_pause_total(pause, now) - win->quiet_paused);
	}
	return timeout - min(quiet, timeout);
}

/* rxe's retransmit timer has fired. Returns true if it was set again. */
bool rxe_flow_defer_timeout(struct rxe_qp *qp)
{
	struct rxe_flow *flow = &qp->flow;
	u64 patience;

	spin_lock_bh(&flow->nic->lock);
	patience = rxe_window_patience(flow, rxe_clock_now());
	spin_unlock_bh(&flow->nic->lock);

	if (patience)
		mod_timer(&qp->retrans_timer,
			  jiffies + rxe_clock_jiffies(patience));
	return patience;
}

/* rxe's completer has decided to go back. */
void rxe_flow_lost(struct rxe_qp *qp, bool timeout)
{
	struct rxe_flow *flow = &qp->flow;

	spin_lock_bh(&flow->nic->lock);
	if (timeout) {
		rxe_nic_count(flow->nic, RXE_CNT_ACK_TIMEOUT);
		rxe_cc_event(flow, timeout, .now = rxe_clock_now());
	} else {
		rxe_cc_event(flow, loss, .now = rxe_clock_now());
	}
	spin_unlock_bh(&flow->nic->lock);
}
