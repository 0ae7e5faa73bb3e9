// SPDX-License-Identifier: GPL-2.0
/* No congestion control: the port's speed and a fixed window, as stock rxe. */

#include "rxe_plus.h"

static const struct rxe_cc_param rxe_cc_none_window = {
	.name = "window_packets",
	.def = RXE_MAX_UNACKED_PSNS,
	.max = 1 << 20,
	.help = "packets that may be unacknowledged; 0 for no limit",
};

static void rxe_cc_none_init(struct rxe_cc *cc, const struct rxe_cc_event *ev)
{
	cc->window = cc->param[0] * cc->mtu;
}

const struct rxe_cc_ops rxe_cc_none = {
	.name = "none",
	.help = "no congestion control",
	.params = &rxe_cc_none_window,
	.nr_params = 1,
	.init = rxe_cc_none_init,
};
