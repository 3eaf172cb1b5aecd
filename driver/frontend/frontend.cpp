#include "frontend/frontend.h"

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "compiler/flags.h"
#include "frontend/build.h"
#include "frontend/cache.h"
#include "heddle/abi/wire.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

std::string resolved_header(const std::string& header) {
  if (std::filesystem::is_regular_file(header)) return absolute_path(header);
  if (header.empty() || header.starts_with('/') || header.starts_with('.')) {
    throw Error(concat(
        header, std::filesystem::is_directory(header) ? " is a folder, not a header" : ": no such file"));
  }
  return header;
}

// With absolute paths, so that it finds the same cache entry from any folder, and with the flags themselves
// in place of a response file.
Subject resolved(Subject subject) {
  subject.header = resolved_header(subject.header);
  std::ranges::transform(subject.includes, subject.includes.begin(), resolved_header);
  for (std::string& source : subject.sources) {
    if (!std::filesystem::is_regular_file(source)) throw Error(source + ": no such file");
    if (!is_source(source))
      throw Error(concat(source,
                         " is not a C or C++ source. Name one header, and any other with --include; "
                         "libraries go after --."));
    source = absolute_path(source);
  }
  subject.flags = expand_response_files(subject.flags);
  if (!subject.build_directory.empty()) subject.build_directory = absolute_path(subject.build_directory);
  return subject;
}

std::string request_for(std::string_view job, const Subject& subject) {
  const bool may_be_relative = std::ranges::any_of(subject.flags, [](const std::string& flag) {
    return std::ranges::none_of(split("-std= -D -U -l -O -I/ -L/ -pthread /", ' '),
                                [&](const std::string& start) { return flag.starts_with(start); });
  });
  return concat(job, '\n', may_be_relative ? absolute_path(".") : "", '\n', wire::encode(subject));
}

template <class Result>
bool find_cached(const std::string& request, Result& result) {
  const std::optional<std::string> bytes = CacheEntry::find(request);
  return bytes && wire::decode(*bytes, result);
}

}  // namespace

Harness build_harness(const Subject& subject) {
  const auto start = std::chrono::steady_clock::now();
  const Subject whole = resolved(subject);
  const std::string request = request_for("harness", whole);
  Harness harness;
  harness.cached = find_cached(request, harness);
  if (!harness.cached) {
    CacheEntry entry(request);
    Build build(whole, entry);
    harness = build.harness();
    entry.store(wire::encode(harness), build.dependencies());
  }
  harness.build_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return harness;
}

std::vector<std::string> emit_harness_ir(const Harness& harness) {
  const UserFlags flags(harness.flags);
  std::vector<std::future<std::string>> jobs;
  for (const std::string& source : Words{harness.source} + harness.sources) {
    const Words command = preprocessor_flags() + flags.for_source(source) +
                          (source == harness.source ? harness.header_flags : Words()) +
                          split(
                              "-O0 -gline-tables-only -w -Wno-everything -Qunused-arguments -Xclang "
                              "-disable-llvm-passes -D__LINE__=0 -D__FILE__=\"\"",
                              ' ') +
                          Words{source};
    jobs.push_back(std::async(std::launch::async, [command, source] {
      const CompiledObject object =
          compile_object(command + Words{"-emit-llvm"}, clang_in_process() + command);
      if (!object.result.succeeded)
        throw Error(concat(display_path(source), " does not compile:\n", first_errors(object.result.output)));
      return object.path;
    }));
  }
  std::vector<std::string> files;
  std::ranges::transform(jobs, std::back_inserter(files),
                         [](std::future<std::string>& job) { return job.get(); });
  return files;
}

std::vector<ClassSummary> list_classes(const Subject& subject) {
  Subject plain;
  plain.header = subject.header;
  plain.sources = subject.sources;
  plain.flags = subject.flags;
  plain.build_directory = subject.build_directory;
  plain = resolved(plain);
  const std::string request = request_for("classes", plain);
  std::vector<ClassSummary> classes;
  if (find_cached(request, classes)) return classes;
  CacheEntry entry(request);
  Build build(plain, entry);
  classes = build.classes();
  entry.store(wire::encode(classes), build.dependencies());
  return classes;
}

}  // namespace heddle
