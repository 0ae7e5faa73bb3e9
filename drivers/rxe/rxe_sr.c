// SPDX-License-Identifier: GPL-2.0
/* Selective repeat: its life, its memory, its timer, and its header's way. */

#include "rxe_sr.h"

#define RXE_SR_HEADER_BYTES	sizeof(struct rxe_sr_header)
/* A connection begins this close to the wrap, so that every test crosses it. */
#define RXE_SR_BEFORE_WRAP	64

bool rxe_sr_has_room(const struct rxe_sr *sr, const struct sk_buff *skb)
{
	const struct rxe_recovery *rec = &sr->flow->nic->recovery;

	return sr->held + skb->truesize <= rec->qp_limit &&
	       rec->held + skb->truesize <= rec->dev_limit;
}

void rxe_sr_charge(struct rxe_sr *sr, int bytes)
{
	struct rxe_recovery *rec = &sr->flow->nic->recovery;

	sr->held += bytes;
	rec->held += bytes;
	rec->peak_held = max(rec->peak_held, rec->held);
}

/* A timer that is set too early is left alone: it will look again. */
static void rxe_sr_arm(struct rxe_sr *sr)
{
	u64 at = min_not_zero(sr->rx.sack_at, rxe_sr_tx_deadline(sr));

	if (!at || at >= sr->timer_at)
		return;

	sr->timer_at = at;
	hrtimer_start(&sr->timer, ns_to_ktime(rxe_clock_to_kernel(at)),
		      HRTIMER_MODE_ABS_SOFT);
}

static enum hrtimer_restart rxe_sr_timer(struct hrtimer *timer)
{
	struct rxe_sr *sr = container_of(timer, struct rxe_sr, timer);
	struct rxe_nic *nic = sr->flow->nic;
	u64 now;

	spin_lock_bh(&nic->lock);
	now = rxe_clock_now();
	sr->timer_at = RXE_NEVER;
	if (sr->rx.sack_at && sr->rx.sack_at <= now)
		rxe_sr_rx_sack(sr);
	rxe_sr_tx_expire(sr, now);
	rxe_sr_arm(sr);
	rxe_sched_wake(sr->flow, now);
	rxe_sched_unlock(nic);
	return HRTIMER_NORESTART;
}

/* The requester has spent a retry: probe afresh. */
void rxe_sr_timed_out(struct rxe_sr *sr)
{
	sr->tx.probes = 0;
	rxe_sr_arm(sr);
}

/* A hello or a SACK, in the QP's own class, with its body zeroed. */
struct sk_buff *rxe_sr_build(struct rxe_sr *sr, u8 opcode)
{
	struct rxe_qp *qp = flow_to_qp(sr->flow);
	struct rxe_nic *nic = sr->flow->nic;
	struct sk_buff *skb;

	skb = rxe_nic_build(qp, opcode, qp->pri_av.grh.traffic_class);
	if (skb)
		rxe_nic_classify(nic, skb, rxe_pfc_priority(nic, skb));
	return skb;
}

static struct rxe_sr_header *rxe_sr_tx_header(struct sk_buff *skb)
{
	return (void *)skb_tail_pointer(skb) - RXE_ICRC_SIZE - RXE_SR_HEADER_BYTES;
}

/* Not a clone: the stack and any switch in this kernel write to the headers. */
static struct sk_buff *rxe_sr_copy(struct sk_buff *kept)
{
	struct sk_buff *skb = skb_copy_expand(kept, skb_headroom(kept),
					      RXE_SR_HEADER_BYTES, GFP_ATOMIC);

	if (!skb)
		return NULL;

	skb_put(skb, RXE_SR_HEADER_BYTES);
	be16_add_cpu(&udp_hdr(skb)->len, RXE_SR_HEADER_BYTES);
	be16_add_cpu(skb->protocol == htons(ETH_P_IP) ? &ip_hdr(skb)->tot_len :
							&ipv6_hdr(skb)->payload_len,
		     RXE_SR_HEADER_BYTES);
	rxe_tx_cb(skb)->wire_bytes += RXE_SR_HEADER_BYTES;
	return skb;
}

/*
 * Takes @skb from a lane. Returns what goes on the wire, or NULL for want of
 * memory, which is a loss like any other.
 */
struct sk_buff *rxe_sr_send(struct rxe_sr *sr, enum rxe_lane_id lane,
			    struct sk_buff *skb, u64 now)
{
	struct rxe_sr_header *hdr;
	u8 flags;

	if (lane == RXE_LANE_SACK) {
		rxe_sr_rx_report(sr, rxe_sr_tx_header(skb), now);
		return skb;
	}

	if (lane != RXE_LANE_RESENDS && !(sr->agreed && rxe_sr_tx_keep(sr, skb)))
		return skb;

	flags = rxe_sr_tx_sent(sr, skb, now);
	rxe_sr_arm(sr);

	skb = rxe_sr_copy(skb);
	if (!skb)
		return NULL;

	if (lane == RXE_LANE_RESENDS)
		rxe_tx_cb(skb)->resent = rxe_tx_cb(skb)->data;
	rxe_tx_bth(skb)[RXE_BTH_SR_BYTE] |= flags;
	hdr = rxe_sr_tx_header(skb);
	hdr->seq = cpu_to_be32(rxe_tx_cb(skb)->seq);
	hdr->time = cpu_to_be32(rxe_tx_cb(skb)->sent);
	rxe_sr_rx_report(sr, hdr, now);
	return skb;
}

static bool rxe_sr_receive_sequenced(struct rxe_sr *sr, struct rxe_pkt_info *pkt,
				     u64 now)
{
	struct rxe_sr_header hdr;

	if (payload_size(pkt) < RXE_SR_HEADER_BYTES)
		return false;

	pkt->paylen -= RXE_SR_HEADER_BYTES;
	memcpy(&hdr, pkt->hdr + pkt->paylen - RXE_ICRC_SIZE, sizeof(hdr));
	if (!rxe_sr_rx_packet(sr, pkt, &hdr, now))
		return false;

	rxe_sr_tx_report(sr, &hdr, now);
	return true;
}

/*
 * Sees each valid packet from a QP's peer. Returns true if it is the pipe's,
 * which then holds references of its own for what it keeps or hands on.
 */
bool rxe_sr_receive(struct rxe_flow *flow, struct rxe_pkt_info *pkt, u64 now)
{
	bool ours = rxe_sr_claims(pkt);
	struct rxe_sr *sr = flow->sr;

	if (!sr || !sr->on)
		return ours;

	if (pkt->opcode == RXE_OPCODE_HELLO) {
		rxe_hello_receive(sr, (void *)pkt->hdr + RXE_BTH_BYTES, now);
		return true;
	}

	rxe_hello_heard(sr, now);
	if (!ours)
		return false;

	if (pkt->opcode == RXE_OPCODE_SACK)
		rxe_sr_tx_report(sr, (void *)pkt->hdr + RXE_BTH_BYTES, now);
	else if (!rxe_sr_receive_sequenced(sr, pkt, now))
		rxe_nic_count(flow->nic, RXE_CNT_SR_INVALID);
	rxe_sr_arm(sr);
	return true;
}

static void rxe_sr_clear(struct rxe_sr *sr)
{
	rxe_sr_tx_clear(sr);
	rxe_sr_rx_clear(sr);
	sr->agreed = false;
}

/* Forgets both directions. Strays of the old ones fall outside the span. */
void rxe_sr_restart(struct rxe_sr *sr)
{
	rxe_sr_clear(sr);
	sr->rx.next = ((u32)sr->incarnation++ << 24) - RXE_SR_BEFORE_WRAP;
	sr->nonce = get_random_u32_above(0);
	sr->answered = false;
	sr->stale_nonce = sr->peer_nonce;
	sr->peer_nonce = 0;
	sr->heard = 0;
	sr->flow->recovery = RXEPLUS_RECOVERY_MODE_GBN;
	sr->flow->fallback = RXEPLUS_FALLBACK_NO_ANSWER;
}

static struct rxe_sr *rxe_sr_alloc(struct rxe_flow *flow)
{
	struct rxe_sr *sr = kzalloc(sizeof(*sr), GFP_ATOMIC);

	if (!sr)
		return NULL;

	sr->flow = flow;
	xa_init(&sr->tx.kept);
	xa_init(&sr->rx.early);
	__skb_queue_head_init(&sr->tx.flight);
	hrtimer_init(&sr->timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
	sr->timer.function = rxe_sr_timer;
	sr->timer_at = RXE_NEVER;
	return sr;
}

static bool rxe_sr_fits_link(struct rxe_qp *qp)
{
	u32 largest = rxe_opcode[IB_OPCODE_RC_RDMA_WRITE_ONLY_WITH_IMMEDIATE].length +
		      qp->mtu + RXE_SR_HEADER_BYTES + RXE_ICRC_SIZE;
	u32 ip = qp->pri_av.network_type == RXE_NETWORK_TYPE_IPV4 ?
			 sizeof(struct iphdr) : sizeof(struct ipv6hdr);

	return ip + sizeof(struct udphdr) + largest <=
	       READ_ONCE(qp->flow.nic->ndev->mtu);
}

static void rxe_sr_offer(struct rxe_flow *flow, u64 now)
{
	flow->fallback = RXEPLUS_FALLBACK_MTU;
	if (!rxe_sr_fits_link(flow_to_qp(flow)))
		return;

	flow->fallback = RXEPLUS_FALLBACK_NO_MEMORY;
	WRITE_ONCE(flow->sr, flow->sr ?: rxe_sr_alloc(flow));
	if (!flow->sr)
		return;

	flow->sr->on = true;
	flow->sr->wary = false;
	rxe_sr_restart(flow->sr);
	rxe_hello_offer(flow->sr, now);
}

/* @qp has reached RTR. Takes the lock. */
void rxe_sr_start(struct rxe_qp *qp)
{
	struct rxe_flow *flow = &qp->flow;
	struct rxe_nic *nic = flow->nic;

	spin_lock_bh(&nic->lock);
	flow->rtt = (struct rxe_rtt){};
	flow->recovery = RXEPLUS_RECOVERY_MODE_GBN;
	flow->fallback = RXEPLUS_FALLBACK_NONE;
	/* Loopback loses nothing. */
	if (nic->recovery.mode == RXEPLUS_RECOVERY_MODE_SR &&
	    qp_type(qp) == IB_QPT_RC &&
	    !ether_addr_equal(nic->ndev->dev_addr, qp->pri_av.dmac))
		rxe_sr_offer(flow, rxe_clock_now());
	rxe_sched_unlock(nic);
}

/* What the peer still waits for leaves once more, and is not kept. */
void rxe_sr_stop(struct rxe_flow *flow, u64 now)
{
	struct rxe_sr *sr = flow->sr;
	struct sk_buff *sack;

	if (!sr || !sr->on)
		return;

	if (sr->rx.sack_at)
		rxe_sr_rx_sack(sr);
	sack = __skb_dequeue(&flow->lanes[RXE_LANE_SACK].queue);
	if (sack)
		rxe_flow_send_direct(flow, rxe_sr_send(sr, RXE_LANE_SACK, sack, now));

	rxe_sr_tx_salvage(sr);
	rxe_sr_clear(sr);
	sr->on = false;
}

/* Follows rxe_sr_stop(). */
void rxe_sr_free(struct rxe_sr *sr)
{
	if (sr)
		hrtimer_cancel(&sr->timer);
	kfree(sr);
}
