#include "support/files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <filesystem>

#include "support/error.h"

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

std::error_code replace_file(const std::string& path, std::string_view bytes) {
  namespace fs = llvm::sys::fs;
  int descriptor = -1;
  // A pipe, a device or a link (/dev/stdout) is written through; renaming would replace it.
  fs::file_status status;
  if (!fs::status(path, status, /*follow=*/false) && fs::is_other(status)) {
    const std::error_code error = fs::openFileForWrite(path, descriptor);
    return error ? error : write_and_close(descriptor, bytes);
  }
  const std::string folder = parent_folder(absolute_path(path));
  if (const std::error_code error = fs::create_directories(folder, true, fs::all_all)) return error;
  llvm::SmallString<256> temporary;
  if (const std::error_code error = fs::createUniqueFile(path + ".%%%%%%%%.tmp", descriptor, temporary))
    return error;
  std::error_code error = write_and_close(descriptor, bytes);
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

void write_file(const std::string& path, std::string_view bytes) {
  if (const std::error_code error = replace_file(path, bytes)) {
    throw Error("cannot write " + path + ": " + error.message());
  }
}

void require_writable(const std::string& path) {
  namespace fs = llvm::sys::fs;
  if (fs::is_directory(path)) throw Error("cannot write " + path + ": it is a folder");
  if (fs::exists(path) && !fs::is_regular_file(path)) return;
  std::string folder = parent_folder(absolute_path(path));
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

}  // namespace heddle
