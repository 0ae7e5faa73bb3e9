// SPDX-License-Identifier: GPL-2.0
// Each run is a process of its own, `rxelab run`, so that one that fails costs one row.
#include "validate.h"

#include "comparison.h"
#include "configuration.h"
#include "launch.h"
#include "result_directory.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/wait.h>
#include <nlohmann/json.hpp>

#include <fstream>
#include <set>

namespace rxelab {
namespace {

namespace fs = std::filesystem;

constexpr const char* log_name = "log.txt";

std::set<std::string> shipped_algorithms() {
  constexpr std::string_view prefix = "rxe_cc_";
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(checkout_directory() / "drivers/cc"))
    if (const std::string stem = entry.path().stem();
        stem.starts_with(prefix) && entry.path().extension() == ".c")
      names.insert(stem.substr(prefix.size()));
  return names;
}

std::set<std::string> algorithms_of(const Validation& validation) {
  std::set<std::string> shipped = shipped_algorithms();
  if (validation.algorithms.empty()) return shipped;
  for (const std::string& name : validation.algorithms)
    if (name != "none" && !shipped.contains(name))
      throw Error(fmt::format("--cc {}: drivers/cc has no such algorithm", name));
  return {validation.algorithms.begin(), validation.algorithms.end()};
}

size_t usable_cpus() {
  cpu_set_t cpus;
  checked(sched_getaffinity(0, sizeof(cpus), &cpus), "sched_getaffinity");
  return CPU_COUNT(&cpus);
}

pid_t start_run(const Validation& validation, const Outcome& run, const fs::path& out) {
  const Scenario& scenario = *run.scenario;
  std::vector<std::string> command{own_path(),
                                   "run",
                                   "--topology=" + (scenario.directory / "topology.txt").string(),
                                   "--flows=" + (scenario.directory / "flow.txt").string(),
                                   "--out=" + out.string(),
                                   "--cc=" + run.algorithm,
                                   fmt::format("--preset={}", hpcc_sim),
                                   fmt::format("--seed={}", validation.seed)};
  const std::string& buffer = validation.buffer.empty() ? scenario.buffer : validation.buffer;
  if (!buffer.empty()) command.push_back("--buffer=" + buffer);
  for (const std::string& assignment : validation.assignments)
    command.push_back("--set=" + assignment);

  fs::create_directories(out);
  fs::remove(out / "summary.json");  // an earlier result must not pass for this one
  const int log = open((out / log_name).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  return spawn(std::move(command), Descriptor(log, "cannot create a run's log"));
}

std::string last_line_of(const fs::path& path) {
  std::ifstream file(path);
  std::string last;
  for (std::string line; std::getline(file, line);) last = line;
  return last;
}

void read_outcome(const fs::path& out, Outcome& outcome) {
  std::ifstream file(out / "summary.json");
  outcome.has_result = file.is_open();
  if (!outcome.has_result) {
    outcome.trouble = "no result: " + last_line_of(out / log_name);
    return;
  }
  const auto summary = rxeplus::Json::parse(file);
  const auto count = [&](const char* key) { return summary.at(key).get<uint64_t>(); };
  if (count("corrupt") > 0)
    outcome.trouble = fmt::format("{} flows corrupt", count("corrupt"));
  else if (count("unfinished") > 0)
    outcome.trouble =
        fmt::format("{}{} of {} flows unfinished", summary.at("stalled") == true ? "stalled: " : "",
                    count("unfinished"), count("flows"));
  else
    outcome.slowdown = {summary.at("slowdown").at("mean"), summary.at("slowdown").at("p99")};
}

void run_all(const Validation& validation, const fs::path& out, std::vector<Outcome>& runs) {
  const size_t jobs = validation.jobs ? validation.jobs : usable_cpus();
  const auto directory_of = [&](const Outcome& run) {
    return out / run.scenario->name / run.algorithm;
  };
  std::map<pid_t, Outcome*> running;
  for (size_t started = 0, ended = 0; ended < runs.size() && !caught_signal();) {
    for (; started < runs.size() && running.size() < jobs; started++)
      running[start_run(validation, runs[started], directory_of(runs[started]))] = &runs[started];
    // A wait that blocks would be restarted after a signal.
    const pid_t child = checked(waitpid(-1, nullptr, WNOHANG), "waitpid");
    if (!running.contains(child)) {
      usleep(50'000);
      continue;
    }
    Outcome& run = *running.extract(child).mapped();
    read_outcome(directory_of(run), run);
    fmt::print(stderr, "rxelab: {}/{}: {} with {}\n", ++ended, runs.size(), run.scenario->name,
               run.algorithm);
  }
  for (const auto& [child, run] : running) kill(child, SIGTERM);
  for (const auto& [child, run] : running) waitpid(child, nullptr, 0);
  if (caught_signal()) throw Interrupted{caught_signal()};
}

}  // namespace

bool validate(const Validation& validation) {
  const std::vector<Scenario> scenarios = read_reference(validation.reference);
  if (!validation.out.empty()) check_result_directory(validation.out);
  const auto algorithms = algorithms_of(validation);
  std::vector<Outcome> runs;
  for (const Scenario& scenario : scenarios)
    for (const std::string& algorithm : algorithms) runs.push_back({&scenario, algorithm, {}, {}});

  {
    const SignalCatcher signals;
    const TemporaryDirectory scratch;
    run_all(validation, validation.out.empty() ? scratch.path() : fs::path(validation.out), runs);
  }
  const Comparison comparison = compare(runs);
  fmt::print("{}", comparison.text);
  return comparison.agrees;
}

}  // namespace rxelab
