#include "support/files.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <random>

#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

std::error_code write_and_close(int descriptor, std::string_view bytes) {
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  stream << bytes;
  stream.close();
  const std::error_code error = stream.error();
  stream.clear_error();
  return error;
}

// Standard output or error, if the path leads to the same file.
std::optional<int> own_stream(const std::string& path) {
  namespace fs = llvm::sys::fs;
  fs::file_status named;
  if (fs::status(path, named)) return std::nullopt;
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    if (fs::file_status open; !fs::status(descriptor, open) && fs::equivalent(named, open)) return descriptor;
  }
  return std::nullopt;
}

std::error_code append(const std::string& path, std::string_view bytes) {
  namespace fs = llvm::sys::fs;
  // A second opening of a redirected stream would have a position of its own.
  if (const std::optional<int> stream = own_stream(path)) {
    std::fflush(nullptr);
    return write_and_close(dup(*stream), bytes);
  }
  int descriptor = -1;
  const std::error_code error = fs::openFileForWrite(path, descriptor, fs::CD_OpenExisting, fs::OF_Append);
  return error ? error : write_and_close(descriptor, bytes);
}

std::error_code replace(const std::string& path, std::string_view bytes) {
  namespace fs = llvm::sys::fs;
  const std::string folder = parent_folder(path);
  if (const std::error_code error = fs::create_directories(folder, true, fs::all_all)) return error;
  fs::file_status old;
  const bool exists = !fs::status(path, old);
  const std::string temporary = concat(folder, "/.heddle-", unique_name(), ".tmp");
  int descriptor = -1;
  std::error_code error = fs::openFileForWrite(temporary, descriptor, fs::CD_CreateNew, fs::OF_None,
                                               exists ? old.permissions() : fs::all_read | fs::all_write);
  if (error) return error;
  if (exists) {
    // Only root may give a file away, and some file systems have no modes.
    std::ignore = fs::changeFileOwnership(descriptor, old.getUser(), old.getGroup());
    std::ignore = fs::setPermissions(descriptor, old.permissions());
  }
  error = write_and_close(descriptor, bytes);
  if (!error) error = fs::rename(temporary, path);
  if (error) std::remove(temporary.c_str());
  return error;
}

}  // namespace

std::string read_file(const std::string& path) {
  const auto buffer =
      llvm::MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer) throw Error("cannot read " + path + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

std::string read_small_file(const std::string& path, size_t most_megabytes, std::string_view what) {
  namespace fs = llvm::sys::fs;
  const auto unreadable = [&](llvm::Error error) {
    return Error("cannot read " + path + ": " + llvm::toString(std::move(error)));
  };
  llvm::Expected<fs::file_t> file = path == "-" ? dup(STDIN_FILENO) : fs::openNativeFileForRead(path);
  if (!file) throw unreadable(file.takeError());
  const auto close_file = llvm::make_scope_exit([&] { close(*file); });
  // In pieces, since a pipe does not tell its size.
  std::string bytes;
  std::vector<char> piece(fs::DefaultReadChunkSize);
  while (bytes.size() <= most_megabytes << 20) {
    llvm::Expected<size_t> size = fs::readNativeFile(*file, piece);
    if (!size) throw unreadable(size.takeError());
    if (*size == 0) return bytes;
    bytes.append(piece.data(), *size);
  }
  throw Error(concat(path, " is too large: ", what, " may have at most ", most_megabytes, " MB"));
}

std::optional<std::string> file_to_replace(const std::string& path) {
  namespace fs = std::filesystem;
  constexpr int kMostLinks = 40;
  std::error_code error;
  if (own_stream(path) || fs::is_other(path, error)) return std::nullopt;
  fs::path file = fs::absolute(path);
  for (int links = 0; links < kMostLinks; ++links) {
    const fs::path folder = fs::weakly_canonical(file.parent_path(), error);
    if (!error) file = folder / file.filename();
    if (!fs::is_symlink(file, error)) return file;
    if (file.native().starts_with("/proc/")) break;  // An open descriptor, as in /dev/fd/3.
    file = file.parent_path() / fs::read_symlink(file, error);
  }
  return std::nullopt;
}

void write_file(const std::string& path, std::string_view bytes) {
  const std::optional<std::string> file = file_to_replace(path);
  if (const std::error_code error = file ? replace(*file, bytes) : append(path, bytes))
    throw Error("cannot write " + path + ": " + error.message());
}

std::string unique_name() {
  std::random_device random;
  return hex(random(), 8) + hex(random(), 8);
}

void require_writable(const std::string& path) {
  namespace fs = llvm::sys::fs;
  if (fs::is_directory(path)) throw Error("cannot write " + path + ": it is a folder");
  const std::optional<std::string> file = file_to_replace(path);
  if (!file) return;
  std::string folder = parent_folder(*file);
  while (!fs::exists(folder)) folder = parent_folder(folder);
  const std::error_code error = fs::is_directory(folder) ? fs::access(folder, fs::AccessMode::Write)
                                                         : std::make_error_code(std::errc::not_a_directory);
  if (error) throw Error("cannot write to " + display_path(folder) + ": " + error.message());
}

std::string absolute_path(const std::string& path, const std::string& base) {
  std::string result = (std::filesystem::current_path() / base / path).lexically_normal();
  if (result.size() > 1 && result.back() == '/') result.pop_back();
  return result;
}

std::string display_path(const std::string& path) {
  if (!path.starts_with('/')) return path;
  const std::string relative =
      std::filesystem::path(path).lexically_proximate(std::filesystem::current_path());
  return relative.starts_with("..") ? path : relative;
}

std::string portable_path(const std::string& path, const std::string& folder) {
  const std::filesystem::path target = absolute_path(path);
  const std::filesystem::path start = absolute_path(folder);
  const auto top = [](const std::filesystem::path& whole) {
    return whole.native().substr(0, whole.native().find('/', 1));
  };
  return top(target) == top(start) ? target.lexically_relative(start) : target;
}

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename(); }

std::string parent_folder(const std::string& path) { return std::filesystem::path(path).parent_path(); }

bool is_below(const std::string& path, const std::string& folder) {
  return path == folder || path.starts_with(folder.ends_with('/') ? folder : folder + '/');
}

std::string common_folder(std::string folder, const std::string& path) {
  while (!is_below(path, folder)) folder = parent_folder(folder);
  return folder;
}

}  // namespace heddle
