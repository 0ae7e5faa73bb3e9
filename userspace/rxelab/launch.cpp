// SPDX-License-Identifier: GPL-2.0
#include "launch.h"

#include "exchange.h"
#include "routes.h"
#include "system.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>

namespace rxelab {
namespace {

namespace fs = std::filesystem;

constexpr int timed_out_status = 124;

volatile std::sig_atomic_t caught_signal;

// While it lives, the signals that would end the process only set caught_signal.
class SignalCatcher {
 public:
  SignalCatcher() {
    for (auto& [signal, earlier] : handlers_) {
      earlier = std::signal(signal, [](int caught) { caught_signal = caught; });
      if (earlier == SIG_IGN) std::signal(signal, SIG_IGN);  // as under nohup
    }
  }
  ~SignalCatcher() {
    for (const auto& [signal, earlier] : handlers_) std::signal(signal, earlier);
  }

 private:
  std::map<int, sighandler_t> handlers_{{SIGINT, {}}, {SIGTERM, {}}, {SIGHUP, {}}, {SIGPIPE, {}}};
};

class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    std::string name = fs::temp_directory_path() / "rxelab.XXXXXX";
    checked(mkdtemp(name.data()) ? 0 : -1, "cannot create a temporary directory");
    path_ = fs::canonical(name);
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

fs::path own_path() { return fs::read_symlink("/proc/self/exe"); }

// Far more than the run should need: a stalled fabric ends by itself, so this is for a hung guest.
uint64_t generous_time_limit(const Experiment& experiment) {
  const uint64_t packets_per_second = experiment.options.engine == "uml" ? 1000 : 10;
  uint64_t work = 0;
  for (const Flow& flow : experiment.flows) work += packets_of(flow.bytes) + 100;
  return 3600 + work / packets_per_second;
}

std::vector<std::string> guest_command(const Experiment& experiment, uint64_t time_limit_s,
                                       const fs::path& directory) {
  const fs::path launcher = checkout_directory() / "qemu/run";
  if (access(launcher.c_str(), X_OK) != 0)
    throw Error(fmt::format("cannot run {}: rxelab works from build/bin of its checkout",
                            launcher.string()));
  return {launcher,
          "--engine=" + experiment.options.engine,
          fmt::format("--timeout={}", std::min(time_limit_s, max_time_limit_s)),
          fmt::format("--memory={}M", guest_memory_bytes(experiment) >> 20),
          "--share=" + directory.string(),
          "--",
          own_path(),
          "guest",
          directory};
}

// The child ends when we do, however we do.
pid_t spawn(std::vector<std::string> command, const Descriptor& output) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  const pid_t child = checked(fork(), "fork");
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  dup2(output.get(), STDOUT_FILENO);
  dup2(output.get(), STDERR_FILENO);
  execv(arguments[0], arguments.data());
  std::perror(arguments[0]);
  _exit(127);
}

// Until the output ends or a signal is caught.
void follow(const Descriptor& output, ProgressDisplay& display) {
  std::string line;
  while (!caught_signal) {
    display.refresh();
    pollfd readable{output.get(), POLLIN, 0};
    if (poll(&readable, 1, 100) <= 0) continue;
    std::array<char, 4096> block;
    const ssize_t size = read(output.get(), block.data(), block.size());
    if (size <= 0) return;
    for (const char c : std::string_view(block.data(), size)) {
      if (c != '\n') {
        line += c;
        continue;
      }
      if (const auto progress = progress_in(line))
        display.update(*progress);
      else
        display.print(line);
      line.clear();
    }
  }
}

// Returns the exit status, as a shell would.
int run_command(std::vector<std::string> command, ProgressDisplay& display) {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
  const Descriptor output(ends[0], "pipe");
  const pid_t child = spawn(std::move(command), Descriptor(ends[1], "pipe"));

  follow(output, display);
  if (caught_signal) kill(child, SIGTERM);
  int status = 0;
  checked(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)), "waitpid");
  if (caught_signal) throw Interrupted{caught_signal};
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

fs::path checkout_directory() { return own_path().parent_path().parent_path().parent_path(); }

Measurement measure_in_guest(const Experiment& experiment, uint64_t time_limit_ns,
                             ProgressDisplay& display, rxeplus::Json& fabric) {
  const uint64_t time_limit_s =
      time_limit_ns ? time_limit_ns / 1'000'000'000 : generous_time_limit(experiment);
  const SignalCatcher signals;
  const TemporaryDirectory directory;
  send_experiment(directory.path(), experiment);
  const int status =
      run_command(guest_command(experiment, time_limit_s, directory.path()), display);

  if (status == timed_out_status) throw Error("the run did not end within its time limit");
  if (const auto failure = receive_failure(directory.path())) throw Error(*failure);
  if (status != 0) throw Error(fmt::format("the guest failed with status {}", status));
  return receive_measurement(directory.path(), fabric);
}

}  // namespace rxelab
