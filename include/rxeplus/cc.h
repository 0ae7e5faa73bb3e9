/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface of a congestion-control algorithm. Events go in; a rate and a
 * window come out. Times are nanoseconds of fabric time and rates are bits a
 * second on the wire.
 */
#ifndef RXEPLUS_CC_H
#define RXEPLUS_CC_H

#include <linux/math64.h>
#include <linux/module.h>
#include <linux/types.h>
#include <uapi/linux/rxeplus.h>

#define RXE_CC_NAME_MAX		16
#define RXE_CC_PARAM_NAME_MAX	48
#define RXE_CC_PARAMS_MAX	32
#define RXE_CC_PRIV_SIZE	192

#define RXE_KBPS		1000ULL
#define RXE_MBPS		1000000ULL
#define RXE_GBPS		1000000000ULL
#define RXE_USEC		1000ULL
#define RXE_SEC			1000000000ULL

#define RXE_CC_RATE_MIN		RXE_KBPS
#define RXE_CC_RATE_MAX		(1600 * RXE_GBPS)

/* The fabric that published defaults assume. */
#define RXE_CC_NOMINAL_SPEED	(25 * RXE_GBPS)
#define RXE_CC_NOMINAL_RTT	(10 * RXE_USEC)

struct rxe_cc_port {
	u64 speed;
	u64 base_rtt;
};

/**
 * struct rxe_cc - what an algorithm knows and decides about one queue pair
 * @port: the port's speed and base RTT
 * @param: the parameters' values, indexed as in &rxe_cc_ops.params
 * @mtu: payload bytes in a full packet
 * @rate: out; the sending rate, at first the port's speed
 * @window: out; bytes that may be unacknowledged, at first 0 for no limit.
 *	A PSN counts as @mtu bytes. One packet may always be in flight.
 * @timer: out; when to call &rxe_cc_ops.timer, or 0
 * @priv: the algorithm's own, zeroed before &rxe_cc_ops.init
 */
struct rxe_cc {
	const struct rxe_cc_port *port;
	const u64 *param;
	u32 mtu;

	u64 rate;
	u64 window;
	u64 timer;

	u64 priv[RXE_CC_PRIV_SIZE / sizeof(u64)];
};

/**
 * struct rxe_cc_event - what happened
 * @now: when
 * @bytes: sent: the packet's size on the wire; acked: the window that it freed
 * @rtt: acked: a round trip that this ACK measured, or 0
 * @paused: paused: for how long the queue pair was held
 * @marked: acked: the data that the peer newly reports as marked, counted as
 *	@bytes is. Only selective repeat reports marks.
 */
struct rxe_cc_event {
	u64 now;
	u64 bytes;
	u64 rtt;
	u64 paused;
	u64 marked;
};

/**
 * struct rxe_cc_param - a parameter, as netlink, rxectl and the lab learn it
 * @name: lower case, with underscores
 * @unit: of @def, @min and @max
 * @def: the default
 * @min: the least value
 * @max: the greatest value
 * @scale: optional; fits @def to a port
 * @help: one line
 */
struct rxe_cc_param {
	const char *name;
	enum rxeplus_unit unit;
	u64 def;
	u64 min;
	u64 max;
	u64 (*scale)(u64 def, const struct rxe_cc_port *port);
	const char *help;
};

typedef void rxe_cc_handler(struct rxe_cc *cc, const struct rxe_cc_event *ev);

/**
 * struct rxe_cc_ops - an algorithm
 * @name: lower case; the module rxe_cc_NAME is loaded on demand
 * @help: one line
 * @owner: pinned while a device or a queue pair uses the algorithm
 * @needs: &enum rxeplus_signal; %RXEPLUS_SIGNAL_CNP makes packets ECN-capable
 * @params: the parameters
 * @nr_params: how many
 * @init: the queue pair is new, or its algorithm, a parameter, its MTU or the
 *	port has changed
 * @sent: a data packet leaves
 * @acked: the peer has acknowledged more
 * @cnp: the peer saw a congestion mark
 * @loss: the peer reported a gap; once for the losses of a round trip
 * @timeout: the peer was silent, and the requester has spent a retry
 * @paused: a pause held the queue pair, and has ended
 * @timer: &rxe_cc.timer has passed. Only a queue pair that waits for its rate
 *	is woken for it; others get it before their next event, however late.
 *
 * Every handler is optional. They run one at a time for a device, with bottom
 * halves off, and must not sleep.
 */
struct rxe_cc_ops {
	const char *name;
	const char *help;
	struct module *owner;
	u32 needs;
	const struct rxe_cc_param *params;
	unsigned int nr_params;

	rxe_cc_handler *init;
	rxe_cc_handler *sent;
	rxe_cc_handler *acked;
	rxe_cc_handler *cnp;
	rxe_cc_handler *loss;
	rxe_cc_handler *timeout;
	rxe_cc_handler *paused;
	rxe_cc_handler *timer;
};

int rxe_cc_register(const struct rxe_cc_ops *ops);
void rxe_cc_unregister(const struct rxe_cc_ops *ops);

static inline void *rxe_cc_priv(struct rxe_cc *cc)
{
	return cc->priv;
}

static inline u64 rxe_cc_by_speed(u64 def, const struct rxe_cc_port *port)
{
	return mul_u64_u64_div_u64(def, port->speed, RXE_CC_NOMINAL_SPEED);
}

static inline u64 rxe_cc_by_rtt(u64 def, const struct rxe_cc_port *port)
{
	return mul_u64_u64_div_u64(def, port->base_rtt, RXE_CC_NOMINAL_RTT);
}

/* The bytes that @rate carries in @ns. */
static inline u64 rxe_cc_bytes(u64 rate, u64 ns)
{
	return mul_u64_u64_div_u64(rate, ns, 8 * RXE_SEC);
}

/* Makes a module of the algorithm @ops, whose private area is a @state. */
#define module_rxe_cc(ops, state)					\
	static_assert(sizeof(state) <= RXE_CC_PRIV_SIZE,		\
		      "the state does not fit the private area");	\
	static int __init rxe_cc_module_init(void)			\
	{								\
		return rxe_cc_register(&(ops));				\
	}								\
	static void __exit rxe_cc_module_exit(void)			\
	{								\
		rxe_cc_unregister(&(ops));				\
	}								\
	module_init(rxe_cc_module_init);				\
	module_exit(rxe_cc_module_exit)

#endif /* RXEPLUS_CC_H */
