#include "frontend/objects.h"

#include <future>
#include <mutex>

#include "compiler/installation.h"
#include "frontend/lookups.h"
#include "heddle/abi/wire.h"
#include "support/error.h"
#include "support/files.h"
#include "support/interrupt.h"
#include "support/text.h"

namespace heddle {
namespace {

struct StoredObject {
  bool succeeded = false;
  std::string output;
  std::string path;
  Words files;
  Words searched;
  Words gcc_only;

  void fields(auto& visit) { visit(succeeded, output, path, files, searched, gcc_only); }
};

Lookups lookups_in_turn(const Words& command) {
  // One at a time, beside the compilers: a database may give hundreds of sources.
  static std::mutex turn;
  const std::lock_guard lock(turn);
  return interrupted() ? Lookups() : preprocessor_lookups(command);
}

StoredObject compile_anew(const std::string& request, const Words& arguments, const Words& preprocess) {
  CacheEntry entry(request, CacheKind::Unit);
  const std::string path = entry.path("unit.o");
  std::future<Lookups> pending = std::async(std::launch::async, lookups_in_turn, preprocess);
  const ClangResult result = run_clang(arguments + Words{"-c", "-o", path}, path + ".log");
  Lookups lookups = pending.get();
  if (interrupted()) throw Error("interrupted while building the harness");
  Dependencies dependencies = {files_named_by(arguments), std::move(lookups.missing)};
  // The plugins are large, and are part of every entry's name.
  std::erase_if(dependencies.files, [](const std::string& file) { return file.ends_with(".so"); });
  dependencies.files.merge(lookups.read);
  StoredObject stored = {result.succeeded,
                         result.output,
                         path,
                         {dependencies.files.begin(), dependencies.files.end()},
                         {dependencies.searched.begin(), dependencies.searched.end()},
                         {lookups.gcc_only.begin(), lookups.gcc_only.end()}};
  if (result.succeeded) dependencies.files.insert(path);
  entry.store(wire::encode(stored), dependencies);
  return stored;
}

}  // namespace

Words clang_in_process() {
  return {installation().clang_cxx.string(), "-resource-dir=" + installation().clang_resource_dir.string()};
}

CompiledObject compile_object(const Words& arguments, const Words& preprocess) {
  // The folder is in the debug information, and flags may be relative to it.
  const std::string request = concat("object\n", absolute_path("."), '\n', wire::encode(arguments));
  const UnitLock lock(request);
  StoredObject stored;
  const std::optional<std::string> bytes = CacheEntry::find(request, CacheKind::Unit);
  if (!bytes || !wire::decode(*bytes, stored)) stored = compile_anew(request, arguments, preprocess);
  return {{stored.succeeded, stored.output},
          stored.path,
          {{stored.files.begin(), stored.files.end()}, {stored.searched.begin(), stored.searched.end()}},
          {stored.gcc_only.begin(), stored.gcc_only.end()}};
}

}  // namespace heddle
