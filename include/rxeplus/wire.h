/* SPDX-License-Identifier: GPL-2.0 */
/* Wire formats, and what a frame costs on a link. */
#ifndef RXEPLUS_WIRE_H
#define RXEPLUS_WIRE_H

#include <asm/byteorder.h>
#include <linux/if_ether.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>

#define RXE_PRIOS		8
#define RXE_DSCPS		64

/* The preamble, the start delimiter and the gap between frames. */
#define RXE_WIRE_GAP		20

/* The size, padding and FCS included, of a frame that Linux calls @len long. */
static inline u32 rxe_frame_bytes(u32 len)
{
	return max_t(u32, len, ETH_ZLEN) + ETH_FCS_LEN;
}

static inline u32 rxe_wire_bytes(u32 len)
{
	return rxe_frame_bytes(len) + RXE_WIRE_GAP;
}

static inline void rxe_dscp_prio_init(u8 *dscp_prio)
{
	int dscp;

	for (dscp = 0; dscp < RXE_DSCPS; dscp++)
		dscp_prio[dscp] = dscp >> 3;
}

/* A RoCEv2 congestion notification is a BTH, reserved zeros and the ICRC. */
#define RXE_OPCODE_CNP		0x81
#define RXE_CNP_RESERVED_BYTES	16

/*
 * What short messages may send during a pause under response long, unless set
 * otherwise. A switch port's automatic headroom covers it.
 */
#define RXE_SHORT_BUDGET	16384

#define RXE_PFC_OPCODE		0x0101
#define RXE_PFC_QUANTA_MAX	0xffff

static const u8 rxe_pfc_addr[ETH_ALEN] = { 0x01, 0x80, 0xc2, 0x00, 0x00, 0x01 };

/* An 802.1Qbb frame, without its padding. */
struct rxe_pfc_frame {
	struct ethhdr eth;
	__be16 opcode;
	__be16 enable;
	__be16 quanta[RXE_PRIOS];
} __packed;

/* What a frame says: a pause, or with 0 a resume, for each of @prios. */
struct rxe_pfc_request {
	u8 prios;
	u16 quanta[RXE_PRIOS];
};

/*
 * Reads a MAC control frame. Returns false if it is malformed; one with
 * another opcode, such as 802.3x PAUSE, asks for nothing.
 */
static inline bool rxe_pfc_parse(const void *data, u32 len,
				 struct rxe_pfc_request *req)
{
	const struct rxe_pfc_frame *frame = (const struct rxe_pfc_frame *)data;
	int prio;

	req->prios = 0;
	if (len < sizeof(*frame))
		return false;
	if (be16_to_cpu(frame->opcode) != RXE_PFC_OPCODE)
		return true;
	if (memcmp(frame->eth.h_dest, rxe_pfc_addr, sizeof(rxe_pfc_addr)) ||
	    be16_to_cpu(frame->enable) >> RXE_PRIOS)
		return false;

	req->prios = be16_to_cpu(frame->enable);
	for (prio = 0; prio < RXE_PRIOS; prio++)
		req->quanta[prio] = be16_to_cpu(frame->quanta[prio]);
	return true;
}

static inline void rxe_pfc_build(struct rxe_pfc_frame *frame, const u8 *source,
				 const struct rxe_pfc_request *req)
{
	int prio;

	memcpy(frame->eth.h_dest, rxe_pfc_addr, sizeof(frame->eth.h_dest));
	memcpy(frame->eth.h_source, source, sizeof(frame->eth.h_source));
	frame->eth.h_proto = cpu_to_be16(ETH_P_PAUSE);
	frame->opcode = cpu_to_be16(RXE_PFC_OPCODE);
	frame->enable = cpu_to_be16(req->prios);
	for (prio = 0; prio < RXE_PRIOS; prio++)
		frame->quanta[prio] = cpu_to_be16(req->quanta[prio]);
}

#endif /* RXEPLUS_WIRE_H */
