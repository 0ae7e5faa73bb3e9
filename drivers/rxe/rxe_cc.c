// SPDX-License-Identifier: GPL-2.0
/* The registry of algorithms, and the calls into them. */

#include <linux/kmod.h>
#include <trace/events/rxeplus.h>

#include "rxe_sr.h"

/* Guards rxe_cc_algos. An entry pins its module only through rxe_cc_get(). */
static DEFINE_MUTEX(rxe_cc_lock);
static DEFINE_XARRAY_ALLOC(rxe_cc_algos);

static const struct rxe_cc_ops *rxe_cc_find(const char *name, unsigned long *id)
{
	const struct rxe_cc_ops *ops;

	xa_for_each(&rxe_cc_algos, *id, ops)
		if (!strcmp(ops->name, name))
			break;
	return ops;
}

static bool rxe_cc_name_ok(const char *name, size_t size)
{
	size_t len = name ? strlen(name) : 0;

	return len && len < size &&
	       strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == len;
}

static const char *rxe_cc_fault(const struct rxe_cc_ops *ops)
{
	const struct rxe_cc_param *p;

	if (!rxe_cc_name_ok(ops->name, RXE_CC_NAME_MAX) ||
	    !strcmp(ops->name, "inherit"))
		return "the name must be 1 to 15 of a-z, 0-9 and _, and not inherit";
	if (ops->nr_params > RXE_CC_PARAMS_MAX)
		return "too many parameters";

	for (p = ops->params; p < ops->params + ops->nr_params; p++) {
		if (!rxe_cc_name_ok(p->name, RXE_CC_PARAM_NAME_MAX))
			return "a parameter's name must be 1 to 47 of a-z, 0-9 and _";
		if (p->unit > RXEPLUS_UNIT_PPM)
			return "a parameter's unit is unknown";
		if (p->def < p->min || p->def > p->max)
			return "a parameter's default is outside its range";
	}
	return NULL;
}

int rxe_cc_register(const struct rxe_cc_ops *ops)
{
	const char *fault = rxe_cc_fault(ops);
	unsigned long other;
	u32 id;

	if (fault) {
		pr_err("algorithm %s: %s\n", ops->name, fault);
		return -EINVAL;
	}

	guard(mutex)(&rxe_cc_lock);
	if (rxe_cc_find(ops->name, &other)) {
		pr_err("algorithm %s is already registered\n", ops->name);
		return -EEXIST;
	}
	return xa_alloc(&rxe_cc_algos, &id, (void *)ops, xa_limit_16b, GFP_KERNEL);
}
EXPORT_SYMBOL_GPL(rxe_cc_register);

void rxe_cc_unregister(const struct rxe_cc_ops *ops)
{
	unsigned long id;

	guard(mutex)(&rxe_cc_lock);
	if (rxe_cc_find(ops->name, &id) == ops)
		xa_erase(&rxe_cc_algos, id);
}
EXPORT_SYMBOL_GPL(rxe_cc_unregister);

static const struct rxe_cc_ops *rxe_cc_get_loaded(const char *name)
{
	const struct rxe_cc_ops *ops;
	unsigned long id;

	guard(mutex)(&rxe_cc_lock);
	ops = rxe_cc_find(name, &id);
	return ops && try_module_get(ops->owner) ? ops : NULL;
}

const struct rxe_cc_ops *rxe_cc_get(const char *name, bool load)
{
	const struct rxe_cc_ops *ops = rxe_cc_get_loaded(name);

	if (ops || !load || !rxe_cc_name_ok(name, RXE_CC_NAME_MAX))
		return ops;

	request_module("rxe_cc_%s", name);
	return rxe_cc_get_loaded(name);
}

/* The first algorithm from *@id on. */
const struct rxe_cc_ops *rxe_cc_get_next(unsigned long *id)
{
	const struct rxe_cc_ops *ops;

	guard(mutex)(&rxe_cc_lock);
	xa_for_each_start(&rxe_cc_algos, *id, ops, *id)
		if (try_module_get(ops->owner))
			break;
	return ops;
}

void rxe_cc_put(const struct rxe_cc_ops *ops)
{
	module_put(ops->owner);
}

/* Fits the values that nobody has set to @port. */
void rxe_cc_config_refresh(struct rxe_cc_config *config,
			   const struct rxe_cc_port *port)
{
	unsigned int i;

	for (i = 0; i < config->ops->nr_params; i++) {
		const struct rxe_cc_param *p = &config->ops->params[i];
		u64 def = p->scale ? p->scale(p->def, port) : p->def;

		if (!(config->explicit & BIT(i)))
			config->value[i] = clamp(def, p->min, p->max);
	}
}

void rxe_cc_config_free(struct rxe_cc_config *config)
{
	if (config && config->ops)
		rxe_cc_put(config->ops);
	kfree(config);
}

/* Bounds what the algorithm decided, and applies it to the present wait. */
static void rxe_cc_apply(struct rxe_flow *flow, u64 old_rate, u64 now)
{
	struct rxe_cc *cc = &flow->cc;

	cc->rate = clamp(cc->rate, RXE_CC_RATE_MIN, cc->port->speed);
	if (cc->rate != old_rate)
		rxe_pace_rescale(&flow->due, now, old_rate, cc->rate);
}

static rxe_cc_handler *rxe_cc_handler_for(const struct rxe_cc_ops *ops,
					  enum rxe_cc_call call)
{
	switch (call) {
	case RXE_CC_INIT:
		return ops->init;
	case RXE_CC_SENT:
		return ops->sent;
	case RXE_CC_ACKED:
		return ops->acked;
	case RXE_CC_CNP:
		return ops->cnp;
	case RXE_CC_LOSS:
		return ops->loss;
	case RXE_CC_TIMEOUT:
		return ops->timeout;
	case RXE_CC_PAUSED:
		return ops->paused;
	case RXE_CC_TIMER:
		return ops->timer;
	}
	return NULL;
}

static void rxe_cc_run(struct rxe_flow *flow, enum rxe_cc_call call,
		       const struct rxe_cc_event *ev)
{
	static const char * const causes[] = {
		[RXE_CC_INIT] = "init",
		[RXE_CC_SENT] = "sent",
		[RXE_CC_ACKED] = "acked",
		[RXE_CC_CNP] = "cnp",
		[RXE_CC_LOSS] = "loss",
		[RXE_CC_TIMEOUT] = "timeout",
		[RXE_CC_PAUSED] = "paused",
		[RXE_CC_TIMER] = "timer",
	};
	const struct rxe_cc_ops *ops = rxe_flow_cc(flow)->ops;
	rxe_cc_handler *handler = rxe_cc_handler_for(ops, call);
	u64 old_rate = flow->cc.rate;

	if (!handler || (flow->missing && call != RXE_CC_INIT))
		return;

	handler(&flow->cc, ev);
	rxe_cc_apply(flow, old_rate, ev->now);
	trace_rxe_cc(nic_to_rxe(flow->nic)->ib_dev.name, flow_to_qp(flow)->elem.index,
		     ops->name, causes[call], ev, &flow->cc);
}

void rxe_cc_tick(struct rxe_flow *flow, u64 now)
{
	if (!flow->cc.timer || flow->cc.timer > now)
		return;

	flow->cc.timer = 0;
	rxe_cc_run(flow, RXE_CC_TIMER, &(struct rxe_cc_event){ .now = now });
}

void rxe_cc_call(struct rxe_flow *flow, enum rxe_cc_call call,
		 const struct rxe_cc_event *ev)
{
	rxe_cc_tick(flow, ev->now);
	rxe_cc_run(flow, call, ev);
}

static u32 rxe_cc_missing(struct rxe_flow *flow)
{
	u32 signals = 0;

	/* Whether the peer sends CNPs, only a mark would show. */
	if (rxe_flow_is_connected(flow))
		signals |= RXEPLUS_SIGNAL_CNP;
	if (qp_type(flow_to_qp(flow)) == IB_QPT_RC)
		signals |= RXEPLUS_SIGNAL_RTT;
	if (rxe_sr_agreed(flow))
		signals |= RXEPLUS_SIGNAL_ECHO;
	if (rxe_sr_agreed(flow) && flow->sr->tx.hops)
		signals |= RXEPLUS_SIGNAL_TELEMETRY;
	return rxe_flow_needs(flow) & ~signals;
}

static void rxe_cc_begin(struct rxe_flow *flow, u64 now)
{
	u64 old_rate = flow->cc.rate;

	flow->cc = (struct rxe_cc){
		.port = &flow->nic->port,
		.param = rxe_flow_cc(flow)->value,
		.mtu = flow->cc.mtu,
		.rate = flow->nic->port.speed,
		.routers = flow->cc.routers,
	};
	flow->missing = rxe_cc_missing(flow);
	rxe_cc_apply(flow, old_rate, now);
	rxe_cc_event(flow, RXE_CC_INIT, .now = now);
	if (flow->missing && !flow->cc.window)
		flow->cc.window = RXE_MAX_UNACKED_PSNS * flow->cc.mtu;
	rxe_sched_wake(flow, now);
}

/* An algorithm starts afresh when a signal that it needs comes or goes. */
void rxe_cc_check_signals(struct rxe_flow *flow, u64 now)
{
	if (flow->missing != rxe_cc_missing(flow))
		rxe_cc_begin(flow, now);
}

void rxe_cc_restart(struct rxe_flow *flow, u64 now)
{
	rxe_sr_review(flow, now);
	rxe_cc_begin(flow, now);
}
