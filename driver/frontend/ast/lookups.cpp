#include "frontend/lookups.h"

#include <filesystem>

#include "clang/Frontend/FrontendActions.h"
#include "clang/Tooling/Tooling.h"

namespace heddle {
namespace {

class RecordingFileSystem : public llvm::vfs::ProxyFileSystem {
 public:
  explicit RecordingFileSystem(Lookups& lookups)
      : ProxyFileSystem(llvm::vfs::getRealFileSystem()), lookups_(lookups) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override {
    auto result = ProxyFileSystem::status(path);
    if (!result) note(path, lookups_.missing);
    return result;
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override {
    auto result = ProxyFileSystem::openFileForRead(path);
    note(path, result ? lookups_.read : lookups_.missing);
    return result;
  }

 private:
  static void note(const llvm::Twine& path, std::set<std::string>& paths) {
    std::error_code error;
    paths.insert(std::filesystem::absolute(path.str(), error));
  }

  Lookups& lookups_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> recording_file_system(Lookups& lookups) {
  return llvm::makeIntrusiveRefCnt<RecordingFileSystem>(lookups);
}

Lookups preprocessor_lookups(std::vector<std::string> command) {
  // Without carets Clang also leaves out its count of errors, which it would print itself.
  command.insert(command.end(), {"-fsyntax-only", "-fno-caret-diagnostics"});
  Lookups lookups;
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(),
                                                                   recording_file_system(lookups));
  clang::tooling::ToolInvocation invocation(std::move(command),
                                            std::make_unique<clang::PreprocessOnlyAction>(), files.get());
  clang::IgnoringDiagConsumer silence;
  invocation.setDiagnosticConsumer(&silence);
  invocation.run();
  return lookups;
}

}  // namespace heddle
