/* SPDX-License-Identifier: GPL-2.0 */
/* The counters that we add to rxe's, under mlx5's names where it has one. */
#ifndef RXE_COUNTERS_H
#define RXE_COUNTERS_H

#include <rxeplus/wire.h>

#define RXE_PLUS_COUNTERS						\
	RXE_CNT_ECN_MARKED,						\
	RXE_CNT_CNP_SENT,						\
	RXE_CNT_CNP_HANDLED,						\
	RXE_CNT_CNP_IGNORED,						\
	RXE_CNT_ACK_TIMEOUT,						\
	RXE_CNT_TX_DATA,						\
	RXE_CNT_TX_RETRANSMITTED,					\
	RXE_CNT_TX_DISCARDED,						\
	RXE_CNT_RX_DISCARDED,						\
	RXE_CNT_SR_HELLOS,						\
	RXE_CNT_SR_SACKS,						\
	RXE_CNT_SR_PROBES,						\
	RXE_CNT_SR_OUT_OF_ORDER,					\
	RXE_CNT_SR_DUPLICATES,						\
	RXE_CNT_SR_INVALID,						\
	RXE_CNT_PAUSE_STORM,						\
	RXE_CNT_PAUSE_MALFORMED,					\
	RXE_CNT_PAUSE,							\
	RXE_CNT_PAUSE_DURATION = RXE_CNT_PAUSE + RXE_PRIOS,		\
	RXE_CNT_PAUSE_DURATION_LAST = RXE_CNT_PAUSE_DURATION + RXE_PRIOS - 1

#define RXE_PRIO_COUNTER_DESCS(n)					\
	[RXE_CNT_PAUSE + (n)].name = "rx_prio" #n "_pause",		\
	[RXE_CNT_PAUSE_DURATION + (n)].name = "rx_prio" #n "_pause_duration"

#define RXE_PLUS_COUNTER_DESCS						\
	[RXE_CNT_ECN_MARKED].name = "np_ecn_marked_roce_packets",	\
	[RXE_CNT_CNP_SENT].name = "np_cnp_sent",			\
	[RXE_CNT_CNP_HANDLED].name = "rp_cnp_handled",			\
	[RXE_CNT_CNP_IGNORED].name = "rp_cnp_ignored",			\
	[RXE_CNT_ACK_TIMEOUT].name = "local_ack_timeout_err",		\
	[RXE_CNT_TX_DATA].name = "tx_data_packets",			\
	[RXE_CNT_TX_RETRANSMITTED].name = "tx_retransmitted_packets",	\
	[RXE_CNT_TX_DISCARDED].name = "tx_discarded_packets",		\
	[RXE_CNT_RX_DISCARDED].name = "rx_discarded_packets",		\
	[RXE_CNT_SR_HELLOS].name = "sr_hellos_sent",			\
	[RXE_CNT_SR_SACKS].name = "sr_sacks_sent",			\
	[RXE_CNT_SR_PROBES].name = "sr_tail_probes",			\
	[RXE_CNT_SR_OUT_OF_ORDER].name = "sr_out_of_order",		\
	[RXE_CNT_SR_DUPLICATES].name = "sr_duplicates",			\
	[RXE_CNT_SR_INVALID].name = "sr_invalid",			\
	[RXE_CNT_PAUSE_STORM].name = "rx_pause_storm_events",		\
	[RXE_CNT_PAUSE_MALFORMED].name = "rx_pause_malformed",		\
	RXE_PRIO_COUNTER_DESCS(0), RXE_PRIO_COUNTER_DESCS(1),		\
	RXE_PRIO_COUNTER_DESCS(2), RXE_PRIO_COUNTER_DESCS(3),		\
	RXE_PRIO_COUNTER_DESCS(4), RXE_PRIO_COUNTER_DESCS(5),		\
	RXE_PRIO_COUNTER_DESCS(6), RXE_PRIO_COUNTER_DESCS(7)

#endif /* RXE_COUNTERS_H */
