// SPDX-License-Identifier: GPL-2.0
#include "algorithm.h"

#include <gtest/gtest.h>

#include <random>

namespace {

constexpr u64 kUs = RXE_USEC;
constexpr u64 kLine = 25 * RXE_GBPS;
constexpr rxe_cc_port kNominal{.speed = kLine, .base_rtt = 10 * kUs};

void cnp(Algorithm& dcqcn, u64 now) { dcqcn.deliver(&rxe_cc_ops::cnp, {.now = now}); }

// The rate at `now`, as a share of the line's.
double share(Algorithm& dcqcn, u64 now) {
  dcqcn.advance(now);
  return static_cast<double>(dcqcn->rate) / static_cast<double>(dcqcn->port->speed);
}

// The equations, with a real tick for each of the three clocks. Times are in microseconds.
struct Ticking {
  double line, ai, hai, floor;
  double rate = line, target = line, alpha = 1023.0 / 1024;
  u64 first_cnp = 0, last_cut = 0;
  int stage = 0;
  bool for_alpha = false, for_cut = false;

  void cnp(u64 now) {
    for_alpha = first_cnp != 0;
    for_cut = true;
    if (!first_cnp) first_cnp = now;
  }

  void tick(u64 now) {
    if (!first_cnp) return;
    alpha = alpha * 1019 / 1024 + (for_alpha ? 5.0 / 1024 : 0);
    for_alpha = false;
    if (last_cut && (now - last_cut) % 300 == 0) {
      if (stage > 0) target = min(line, target + (stage == 1 ? ai : hai));
      rate = (rate + target) / 2;
      stage++;
    }
    if (for_cut && (now - first_cnp) % 4 == 0) {
      if (stage > 0) target = rate;
      rate = max(floor, rate * (1 - alpha / 2));
      stage = 0;
      last_cut = now;
      for_cut = false;
    }
  }
};

TEST(Dcqcn, DefaultsAreNvidiasOnTheNominalPortAndFollowOthers) {
  const Algorithm nominal("dcqcn", kNominal);
  EXPECT_EQ(nominal.parameter("rpg_time_reset"), 300 * kUs);
  EXPECT_EQ(nominal.parameter("rpg_ai_rate"), 5 * RXE_MBPS);

  const Algorithm other("dcqcn", {.speed = 4 * kLine, .base_rtt = 20 * kUs});
  EXPECT_EQ(other.parameter("rpg_time_reset"), 600 * kUs);
  EXPECT_EQ(other.parameter("rpg_ai_rate"), 20 * RXE_MBPS);
}

TEST(Dcqcn, CutsOncePerMonitorPeriodAndRecoversByHalves) {
  Algorithm dcqcn("dcqcn", kNominal, {{"dce_tcp_g", 1023}});
  for (u64 now = 100; now < 104; now++) cnp(dcqcn, now * kUs);
  EXPECT_EQ(share(dcqcn, 104 * kUs - 1), 1);
  EXPECT_NEAR(share(dcqcn, 104 * kUs), 0.5, 0.002);
  EXPECT_NEAR(share(dcqcn, 403 * kUs), 0.5, 0.002);
  EXPECT_NEAR(share(dcqcn, 404 * kUs), 0.75, 0.002);
  EXPECT_NEAR(share(dcqcn, 704 * kUs), 0.875, 0.002);
}

TEST(Dcqcn, CatchingUpEqualsTicking) {
  for (const u64 line : {RXE_GBPS, 100 * RXE_GBPS, 800 * RXE_GBPS}) {
    for (unsigned seed = 0; seed < 10; seed++) {
      std::mt19937 random(seed);
      Algorithm dcqcn("dcqcn", {.speed = line, .base_rtt = 10 * kUs});
      Ticking model{static_cast<double>(line), static_cast<double>(dcqcn.parameter("rpg_ai_rate")),
                    static_cast<double>(dcqcn.parameter("rpg_hai_rate")),
                    static_cast<double>(dcqcn.parameter("rpg_min_rate"))};

      for (u64 now = 1, next_cnp = 5; now < 30'000; now++) {
        model.tick(now);
        if (now != next_cnp) continue;
        ASSERT_NEAR(share(dcqcn, now * kUs) * model.line / model.rate, 1, 1e-3)
            << line << " bit/s, seed " << seed << ", " << now << " us";
        cnp(dcqcn, now * kUs);
        model.cnp(now);
        next_cnp += 1 + random() % (random() % 3 ? 10 : 2000);
      }
    }
  }
}

TEST(Dcqcn, StaysWithinItsBounds) {
  Algorithm dcqcn("dcqcn", kNominal, {{"rpg_min_rate", kLine / 10}, {"rpg_max_rate", kLine / 2}});
  EXPECT_EQ(share(dcqcn, 0), 0.5);
  for (u64 now = 1; now < 1000; now++) cnp(dcqcn, now * kUs);
  EXPECT_EQ(share(dcqcn, 1000 * kUs), 0.1);
  EXPECT_EQ(share(dcqcn, 86'400 * RXE_SEC), 0.5);
  EXPECT_EQ(dcqcn->timer, 0U);
}

TEST(Dcqcn, OneCutIsLimitedByMinDecFac) {
  Algorithm dcqcn("dcqcn", kNominal, {{"rpg_gd", 10}, {"rpg_min_dec_fac", 80}});
  cnp(dcqcn, kUs);
  EXPECT_EQ(share(dcqcn, 5 * kUs), 0.8);
}

TEST(Dcqcn, TheFirstCnpCanSetTheRate) {
  Algorithm dcqcn("dcqcn", kNominal, {{"rate_to_set_on_first_cnp", kLine / 5}});
  cnp(dcqcn, kUs);
  EXPECT_EQ(share(dcqcn, kUs), 0.2);
}

TEST(Dcqcn, ClampingForgetsTheRateBeforeARunOfCuts) {
  for (const u64 clamp : {0, 1}) {
    Algorithm dcqcn("dcqcn", kNominal, {{"clamp_tgt_rate", clamp}, {"dce_tcp_g", 1023}});
    cnp(dcqcn, kUs);
    cnp(dcqcn, 6 * kUs);
    EXPECT_NEAR(share(dcqcn, 310 * kUs), clamp ? 0.375 : 0.625, 0.01);
  }
}

TEST(Dcqcn, SentBytesCountAsAnIncrease) {
  Algorithm dcqcn("dcqcn", kNominal, {{"rpg_byte_reset", 2000}, {"dce_tcp_g", 1023}});
  const rxe_cc_event packet{.now = 10 * kUs, .bytes = 1000, .rtt = 0, .paused = 0};
  cnp(dcqcn, kUs);
  dcqcn.deliver(&rxe_cc_ops::sent, packet);
  EXPECT_NEAR(share(dcqcn, 10 * kUs), 0.5, 0.005);
  dcqcn.deliver(&rxe_cc_ops::sent, packet);
  EXPECT_NEAR(share(dcqcn, 10 * kUs), 0.75, 0.005);
}

}  // namespace
