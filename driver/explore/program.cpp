#include "explore/program.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <cstdlib>
#include <cstring>

#include "compiler/installation.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace heddle {

Confinement confinement_for(const Program& program) {
  if (!program.is_confined) return {};
  Confinement confinement;
  for (const std::string& folder : program.allowed_folders) {
    if (!llvm::sys::fs::is_directory(folder)) throw Error("--allow-folder: " + folder + " is not a folder");
    confinement.allowed_folders.push_back(absolute_path(folder));
  }
  const char* chosen = std::getenv("TMPDIR");
  // On a disk, each file that a test truncates costs a flush.
  const char* temporary = chosen != nullptr                      ? chosen
                          : llvm::sys::fs::can_write("/dev/shm") ? "/dev/shm"
                                                                 : "/tmp";
  confinement.parent_folder = absolute_path("heddle-XXXXXX", temporary);
  if (mkdtemp(confinement.parent_folder.data()) == nullptr) {
    throw Error(
        concat("cannot make a private folder in ", temporary, ": ", std::strerror(errno),
               "; generated tests do not run without one, so point TMPDIR at a folder that can be written"));
  }
  return confinement;
}

std::string find_executable(const std::string& name) {
  if (llvm::sys::fs::exists(name)) return absolute_path(name);
  if (!name.empty() && name.find('/') == std::string::npos) {
    if (const auto found = llvm::sys::findProgramByName(name)) return absolute_path(*found);
  }
  throw Error("cannot find the program '" + name + "'");
}

ProgramKind inspect_program(const std::string& path) {
  const auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file) throw Error("cannot read the program " + display_path(path) + ": " + file.getError().message());
  const llvm::StringRef bytes = (*file)->getBuffer();
  if (bytes.starts_with("#!")) return ProgramKind::Script;
  const bool needs_runtime =
      bytes.starts_with("\177ELF") && bytes.contains(installation().runtime.filename().native());
  return needs_runtime ? ProgramKind::Instrumented : ProgramKind::Uninstrumented;
}

std::string not_instrumented_message(const std::string& path) {
  return display_path(path) + " is not instrumented: compile and link it with heddle-c++ or heddle-cc";
}

}  // namespace heddle
