// SPDX-License-Identifier: GPL-2.0
#include "result_directory.h"

#include "exchange.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>

namespace rxelab {
namespace {

namespace fs = std::filesystem;

constexpr std::array file_names{"fct.txt", "pfc.txt", "summary.json"};
constexpr const char* summary_name = file_names.back();
constexpr const char* incomplete_name = "incomplete";

bool holds_complete_result(const fs::path& directory) {
  std::ifstream summary(directory / summary_name);
  return is_complete_summary(summary);
}

// The earlier files stay until all the new ones are written.
void replace_files(const fs::path& directory, const Results& results) {
  const auto staged = [&](const char* name) {
    return directory / fmt::format(".{}.{}", name, getpid());
  };
  const std::array contents{&results.fct, &results.pfc, &results.summary};
  try {
    for (size_t at = 0; at < file_names.size(); at++)
      write_file(staged(file_names[at]), *contents[at]);
  } catch (const Error&) {
    for (const char* name : file_names) fs::remove(staged(name));
    throw;
  }
  fs::remove(directory / summary_name);
  for (const char* name : file_names) fs::rename(staged(name), directory / name);
}

void remove_result(const fs::path& directory) {
  std::error_code ignored;
  for (const char* name : file_names) fs::remove(directory / name, ignored);
  rmdir(directory.c_str());
}

}  // namespace

void check_result_directory(const fs::path& directory) {
  if (directory.empty()) throw Error("--out: the name is empty");
  fs::path existing = fs::absolute(directory);
  while (!fs::exists(fs::symlink_status(existing))) existing = existing.parent_path();
  if (!fs::is_directory(existing))
    throw Error(fmt::format("--out: {} is not a directory", existing.string()));
  if (access(existing.c_str(), W_OK | X_OK) != 0)
    throw Error(fmt::format("--out: {}: {}", existing.string(), std::strerror(errno)));
  for (const char* name : file_names)
    if (fs::is_directory(directory / name))
      throw Error(fmt::format("--out: {} is a directory", (directory / name).string()));
}

fs::path store_results(fs::path directory, const Results& results) {
  const bool complete = results.totals.is_complete();
  if (!complete && holds_complete_result(directory)) directory /= incomplete_name;
  fs::create_directories(directory);
  replace_files(directory, results);
  if (complete) remove_result(directory / incomplete_name);
  return directory;
}

}  // namespace rxelab
