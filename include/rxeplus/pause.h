/* SPDX-License-Identifier: GPL-2.0 */
/* The 802.1Qbb timer of one priority, for hosts and switch ports alike. */
#ifndef RXEPLUS_PAUSE_H
#define RXEPLUS_PAUSE_H

#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/types.h>

#define RXE_PAUSE_QUANTUM_BITS	512

struct rxe_pause {
	u64 since;		/* the latest pause began */
	u64 until;		/* and ends, or ended */
	u64 earlier;		/* the length of all pauses before it */
	u64 storm_until;	/* frames are ignored until then */
};

enum rxe_pause_change {
	RXE_PAUSE_UNCHANGED,
	RXE_PAUSE_BEGAN,
	RXE_PAUSE_ENDED,
	RXE_PAUSE_STORM,
};

static inline u64 rxe_pause_ns(u16 quanta, u64 speed)
{
	return div64_u64(quanta * (RXE_PAUSE_QUANTUM_BITS * 1000000000ULL),
			 speed);
}

static inline bool rxe_paused(const struct rxe_pause *pause, u64 now)
{
	return now < pause->until;
}

static inline bool rxe_pause_in_storm(const struct rxe_pause *pause, u64 now)
{
	return now < pause->storm_until;
}

/* All the time spent paused, up to @now. */
static inline u64 rxe_pause_total(const struct rxe_pause *pause, u64 now)
{
	return pause->earlier + min(now, pause->until) - pause->since;
}

static inline void rxe_pause_cancel(struct rxe_pause *pause, u64 now)
{
	pause->until = min(pause->until, now);
	pause->storm_until = 0;
}

/*
 * Takes a frame that asks for @length, or for a resume with 0.
 *
 * Only a refresh can trip the @watchdog, so that one frame always gets its
 * whole pause. The storm is over once the neighbour has asked for nothing
 * during a watchdog period and its last request has run out.
 */
static inline enum rxe_pause_change
rxe_pause_load(struct rxe_pause *pause, u64 now, u64 length, u64 watchdog)
{
	if (rxe_pause_in_storm(pause, now)) {
		pause->storm_until = now + max(length, watchdog);
		return RXE_PAUSE_UNCHANGED;
	}

	if (!rxe_paused(pause, now)) {
		if (!length)
			return RXE_PAUSE_UNCHANGED;
		pause->earlier = rxe_pause_total(pause, now);
		pause->since = now;
		pause->until = now + length;
		return RXE_PAUSE_BEGAN;
	}

	if (length && watchdog && now - pause->since >= watchdog) {
		pause->until = now;
		pause->storm_until = now + max(length, watchdog);
		return RXE_PAUSE_STORM;
	}

	pause->until = now + length;
	return length ? RXE_PAUSE_UNCHANGED : RXE_PAUSE_ENDED;
}

#endif /* RXEPLUS_PAUSE_H */
