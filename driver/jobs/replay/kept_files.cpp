#include "jobs/replay/kept_files.h"

#include <algorithm>
#include <filesystem>

#include "explore/worker.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {
namespace {

void write_changed_file(const ChangedFile& file, const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / std::filesystem::path(file.path).relative_path();
  std::error_code error;
  std::filesystem::create_directories(file.kind == ChangedFile::Kind::Folder ? path : path.parent_path(),
                                      error);
  if (!error && file.kind == ChangedFile::Kind::Regular) write_file(path, file.content);
  if (!error && file.kind == ChangedFile::Kind::Link)
    std::filesystem::create_symlink(file.content, path, error);
  if (error) throw Error(concat("cannot write ", path.string(), ": ", error.message()));
}

}  // namespace

std::string keep_files(const Explorer& explorer, Request request, const std::string& folder) {
  std::error_code error;
  if (std::filesystem::exists(folder, error) &&
      !(std::filesystem::is_directory(folder, error) && std::filesystem::is_empty(folder, error)))
    throw Error(concat("--keep-files: ", folder, " is not an empty folder"));
  if (!request.plan.simulate_kernel)
    throw Error("--keep-files: this schedule uses the real kernel, and so the real files");
  request.plan.changed_files = true;
  std::vector<ChangedFile> files = Worker(explorer.program(), nullptr).run(request).changed_files;
  // So that no file is written through one.
  std::ranges::partition(files, [](const ChangedFile& file) { return file.kind != ChangedFile::Kind::Link; });
  for (const ChangedFile& file : files) write_changed_file(file, folder);
  return files.empty() ? "The execution left no files." : concat("Its files are in ", folder, '.');
}

}  // namespace heddle
