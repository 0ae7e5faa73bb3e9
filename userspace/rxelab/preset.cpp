// SPDX-License-Identifier: GPL-2.0
#include "preset.h"

#include "routes.h"
#include "rxeplus/units.h"

#include <algorithm>

namespace rxelab::preset {
namespace {

using rxeplus::format_rate;
using rxeplus::Settings;

// The simulator's fixed rates suit links of 10 Gb/s and more. Slower ones get them in proportion.
std::string fixed_rate(uint64_t fixed_bps, uint64_t rate_bps) {
  return format_rate(std::min(fixed_bps, fixed_bps / 1'000'000 * rate_bps / 10'000));
}

std::string min_rate(uint64_t rate_bps) { return fixed_rate(1'000'000'000, rate_bps); }

// The simulator answers every packet. Our ACKs are up to twice as long, so this loads links alike.
rxeplus::Setting acks() { return {"ack_every", "2"}; }

Settings dcqcn(uint64_t rate_bps) {
  return {
      {"dce_tcp_g", "1020"},  // g = 1/256
      {"dce_tcp_rtt", "1us"},
      {"initial_alpha_value", "1023"},
      {"rate_to_set_on_first_cnp", "0"},
      {"rate_reduce_monitor_period", "4us"},
      {"rpg_gd", "11"},  // a cut takes alpha / 2
      {"rpg_min_dec_fac", "50"},
      {"rpg_min_rate", min_rate(rate_bps)},
      {"rpg_time_reset", "300us"},
      {"rpg_byte_reset", "0"},
      {"rpg_threshold", "1"},
      {"rpg_ai_rate", format_rate(rate_bps / 5000)},  // 5 Mb/s for each 25 Gb/s
      {"rpg_hai_rate", format_rate(rate_bps / 500)},
      {"clamp_tgt_rate", "0"},
      {"clamp_tgt_rate_after_time_inc", "1"},
      {"window", "0"},
  };
}

Settings dctcp(uint64_t rate_bps) {
  return {{"g", "1/16"},
          {"ai_rate", fixed_rate(615'000'000, rate_bps)},
          {"min_rate", min_rate(rate_bps)},
          {"max_window_bdp", "1"},
          acks()};
}

Settings timely(uint64_t rate_bps) {
  return {{"t_low", "50us"},
          {"t_high", "500us"},
          {"min_rtt", "20us"},
          {"ewma_alpha", "0.875"},
          {"beta", "0.8"},
          {"max_cut", "1"},
          {"ai_rate", format_rate(rate_bps / 1000)},  // 10 Mb/s for each 10 Gb/s
          {"hai_rate", format_rate(rate_bps / 200)},
          {"hai_after", "5"},
          {"min_rate", min_rate(rate_bps)},
          {"window", "0"},
          acks()};
}

Settings hpcc(uint64_t rate_bps) {
  return {{"eta", "0.95"},
          {"max_stage", "0"},
          {"ai_rate", format_rate(rate_bps / 2500)},  // 10 Mb/s for each 25 Gb/s
          {"min_rate", min_rate(rate_bps)},
          acks()};
}

}  // namespace

Settings algorithm(const std::string& name, uint64_t rate_bps) {
  if (name == "none") return {{"window_packets", "0"}};
  if (name == "dcqcn") return dcqcn(rate_bps);
  if (name == "dctcp") return dctcp(rate_bps);
  if (name == "timely") return timely(rate_bps);
  if (name == "hpcc") return hpcc(rate_bps);
  return {};
}

Settings marking(const std::string& algorithm, uint64_t rate_bps) {
  const auto queue = [rate_bps](uint64_t time_ns, uint64_t least_frames) {
    return std::to_string(std::max(bytes_in(time_ns, rate_bps), least_frames * full_frame));
  };
  // A step at 30 KB for each 10 Gb/s, or a ramp from 100 to 400 KB for each 25 Gb/s.
  if (algorithm == "dctcp")
    return {{"ecn-min", queue(24'000, 4)}, {"ecn-max", queue(24'000, 4)}, {"ecn-pmax", "1"}};
  return {{"ecn-min", queue(32'000, 4)}, {"ecn-max", queue(128'000, 16)}, {"ecn-pmax", "0.2"}};
}

// The simulator's 3 x rate x delay, unless on a short link that would not cover the round trip
// and the frames being sent at both ends.
rxeplus::Setting headroom(const Port& port) {
  const uint64_t on_the_wire = bytes_in(port.delay_ns, port.rate_bps);
  return {"headroom", std::to_string(std::max(3 * on_the_wire, 2 * on_the_wire + 4 * full_frame))};
}

}  // namespace rxelab::preset
