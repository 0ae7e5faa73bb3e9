// SPDX-License-Identifier: GPL-2.0
extern "C" {
#include "switch/rxesw_buffer.h"
}

#include <gtest/gtest.h>

#include <array>
#include <deque>
#include <random>

namespace {

constexpr u32 kPacket = 1000;

rxesw_pool make_pool(u64 size) {
  return {
      .size = size, .used = 0, .alpha = RXESW_PPM / 8, .lossy_alpha = RXESW_PPM, .reserve = 4096};
}

TEST(Buffer, SaturatedLossyQueuesSettleAtTheirDynamicShare) {
  rxesw_pool pool = make_pool(1'000'000);
  std::array<u64, 3> backlogs{};
  for (int round = 0; round < 1000; round++)
    for (u64& backlog : backlogs)
      if (rxesw_admit_lossy(&pool, backlog, kPacket) == RXESW_ADMITTED) backlog += kPacket;

  // alpha B / (1 + N alpha)
  for (u64 backlog : backlogs) EXPECT_NEAR(backlog, 250'000, kPacket);
  EXPECT_EQ(rxesw_admit_lossy(&pool, backlogs[0], kPacket), RXESW_DROP_THRESHOLD);
  EXPECT_EQ(rxesw_admit_lossy(&pool, 0, kPacket), RXESW_ADMITTED);
}

TEST(Buffer, APoolThatShrankBelowItsUseAdmitsNothing) {
  rxesw_pool pool = make_pool(10'000);
  ASSERT_EQ(rxesw_admit_lossy(&pool, 0, 5000), RXESW_ADMITTED);
  pool.size = 4000;
  EXPECT_EQ(rxesw_admit_lossy(&pool, 0, 64), RXESW_DROP_BUFFER);
}

TEST(Buffer, PausesAtTheThresholdThenFillsHeadroomThenDrops) {
  rxesw_pool pool = make_pool(900'000);
  rxesw_ingress in{};
  while (!in.xoff) ASSERT_EQ(rxesw_admit_lossless(&pool, &in, 10'000, kPacket), RXESW_ADMITTED);
  EXPECT_EQ(in.reserved, 4096U);
  EXPECT_NEAR(in.shared, 100'000, kPacket);

  while (rxesw_admit_lossless(&pool, &in, 10'000, kPacket) == RXESW_ADMITTED) continue;
  EXPECT_EQ(in.headroom, 10'000U);

  while (in.xoff) rxesw_release_lossless(&pool, &in, kPacket);
  EXPECT_EQ(in.headroom, 0U);
  EXPECT_NEAR(in.shared, 100'000 - 3072, 2 * kPacket);
}

TEST(Buffer, ADropFromAnEmptyAccountDoesNotPauseForEver) {
  rxesw_pool pool = make_pool(100);
  pool.reserve = 0;
  rxesw_ingress in{};
  EXPECT_EQ(rxesw_admit_lossless(&pool, &in, 0, kPacket), RXESW_DROP_HEADROOM);
  EXPECT_FALSE(in.xoff);
}

// A neighbour that sends at most kLate more packets once it should be paused.
struct Sender {
  static constexpr u32 kLate = 5;
  static constexpr u32 kLargest = 4200;
  rxesw_ingress in{};
  std::deque<u32> queued;
  u32 late = 0;

  bool send(rxesw_pool& pool, u32 bytes) {
    if (in.xoff && late == kLate) return true;
    late = in.xoff ? late + 1 : 0;
    queued.push_back(bytes);
    return rxesw_admit_lossless(&pool, &in, (kLate + 1) * kLargest, bytes) == RXESW_ADMITTED;
  }

  void drain_one(rxesw_pool& pool) {
    if (queued.empty()) return;
    rxesw_release_lossless(&pool, &in, queued.front());
    queued.pop_front();
  }
};

TEST(Buffer, RandomTrafficLosesNothingAndLeavesNothing) {
  for (unsigned seed = 0; seed < 50; seed++) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    rxesw_pool pool = make_pool(1000 + random() % 300'000);
    pool.alpha = RXESW_PPM / 16 << random() % 8;
    std::array<Sender, 4> senders;

    for (int step = 0; step < 5000; step++) {
      Sender& sender = senders.at(random() % senders.size());
      if (random() % 3 == 0)
        sender.drain_one(pool);
      else
        ASSERT_TRUE(sender.send(pool, 64 + random() % (Sender::kLargest - 64)));
      ASSERT_LE(pool.used, pool.size);
    }

    for (Sender& sender : senders) {
      while (!sender.queued.empty()) sender.drain_one(pool);
      EXPECT_EQ(sender.in.reserved + sender.in.shared + sender.in.headroom, 0U);
      EXPECT_FALSE(sender.in.xoff);
    }
    EXPECT_EQ(pool.used, 0U);
  }
}

TEST(Marking, RisesToPmaxAndThenJumpsToCertainty) {
  const rxesw_ecn red{.min = 400'000, .max = 1'600'000, .pmax = 200'000};
  EXPECT_EQ(rxesw_mark_ppm(&red, 400'000), 0U);
  EXPECT_EQ(rxesw_mark_ppm(&red, 1'000'000), 100'000U);
  EXPECT_EQ(rxesw_mark_ppm(&red, 1'600'000), 200'000U);
  EXPECT_EQ(rxesw_mark_ppm(&red, 1'600'001), 1'000'000U);

  const rxesw_ecn step{.min = 300, .max = 300, .pmax = 0};
  EXPECT_EQ(rxesw_mark_ppm(&step, 300), 0U);
  EXPECT_EQ(rxesw_mark_ppm(&step, 301), 1'000'000U);

  const rxesw_ecn off{};
  EXPECT_EQ(rxesw_mark_ppm(&off, 1'000'000), 0U);
}

}  // namespace
