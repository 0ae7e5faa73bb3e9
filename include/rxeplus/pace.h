/* SPDX-License-Identifier: GPL-2.0 */
/* Spacing packets at a rate. */
#ifndef RXEPLUS_PACE_H
#define RXEPLUS_PACE_H

#include <linux/math64.h>
#include <linux/types.h>

/*
 * When the next packet may start. One lasts 88.48 ns at 100 Gb/s, so the
 * fraction is carried from packet to packet.
 */
struct rxe_pace {
	u64 ns;
	u32 ps;
};

/* Accounts for @bytes, at most 2 MiB, that start no earlier than @start. */
static inline void rxe_pace_advance(struct rxe_pace *pace, u64 start, u32 bytes,
				    u64 rate)
{
	u64 ps = div64_u64(bytes * 8000000000000ULL, rate);

	if (start > pace->ns)
		pace->ns = start;
	else
		ps += pace->ps;
	pace->ns += div_u64_rem(ps, 1000, &pace->ps);
}

/* Stretches or shrinks what is left of the wait when the rate changes. */
static inline void rxe_pace_rescale(struct rxe_pace *pace, u64 now,
				    u64 old_rate, u64 new_rate)
{
	if (pace->ns > now)
		pace->ns = now + mul_u64_u64_div_u64(pace->ns - now, old_rate,
						     new_rate);
}

#endif /* RXEPLUS_PACE_H */
