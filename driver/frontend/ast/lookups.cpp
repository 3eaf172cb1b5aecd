#include "frontend/lookups.h"

#include <algorithm>
#include <filesystem>

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Tooling/Tooling.h"
#include "frontend/gcc_only.h"
#include "support/files.h"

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

// Each inclusion of a file may skip other lines.
class LineWatcher : public clang::PPCallbacks {
 public:
  LineWatcher(const clang::SourceManager& sources, LiveLines& live) : sources_(sources), live_(live) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID /*previous*/,
                        clang::SourceLocation /*location*/) override {
    if (reason == LexedFileChangeReason::EnterFile && !clang::SrcMgr::isSystem(kind) &&
        sources_.getFileEntryRefForID(file))
      inclusions_[file].assign(sources_.getBufferData(file).count('\n') + 2, true);
  }

  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation end) override {
    const auto lines = inclusions_.find(sources_.getFileID(range.getBegin()));
    if (lines == inclusions_.end()) return;
    const size_t last = std::min<size_t>(sources_.getSpellingLineNumber(end), lines->second.size());
    for (size_t line = sources_.getSpellingLineNumber(range.getBegin()) + 1; line < last; ++line)
      lines->second[line] = false;
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*macro*/,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    note(name);
  }
  void Defined(const clang::Token& name, const clang::MacroDefinition& /*macro*/,
               clang::SourceRange /*range*/) override {
    note(name);
  }
  void Ifdef(clang::SourceLocation /*location*/, const clang::Token& name,
             const clang::MacroDefinition& /*macro*/) override {
    note(name);
  }
  void Ifndef(clang::SourceLocation /*location*/, const clang::Token& name,
              const clang::MacroDefinition& /*macro*/) override {
    note(name);
  }

  void EndOfMainFile() override {
    for (const auto& [file, lines] : inclusions_) {
      std::vector<bool>& all =
          live_.files[absolute_path(sources_.getFileEntryRefForID(file)->getName().str())];
      all.resize(lines.size());
      for (size_t line = 0; line < lines.size(); ++line) all[line] = all[line] || lines[line];
    }
  }

 private:
  void note(const clang::Token& name) {
    const llvm::StringRef word = name.getIdentifierInfo()->getName();
    if (word.starts_with("__GNUC_") || word.starts_with("__clang_"))
      live_.tests_compiler |= !sources_.isInSystemHeader(sources_.getExpansionLoc(name.getLocation()));
  }

  const clang::SourceManager& sources_;
  LiveLines& live_;
  std::map<clang::FileID, std::vector<bool>> inclusions_;
};

class WatchLinesAction : public clang::PreprocessOnlyAction {
 public:
  explicit WatchLinesAction(LiveLines& live) : live_(live) {}

 protected:
  bool BeginSourceFileAction(clang::CompilerInstance& compiler) override {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<LineWatcher>(compiler.getSourceManager(), live_));
    return true;
  }

 private:
  LiveLines& live_;
};

// False after an error.
bool preprocess(std::vector<std::string> command, Lookups& lookups, LiveLines& live) {
  // Without carets Clang also leaves out its count of errors, which it would print itself.
  command.insert(command.end(), {"-fsyntax-only", "-fno-caret-diagnostics"});
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(),
                                                                   recording_file_system(lookups));
  clang::tooling::ToolInvocation invocation(std::move(command), std::make_unique<WatchLinesAction>(live),
                                            files.get());
  clang::DiagnosticConsumer counter;
  invocation.setDiagnosticConsumer(&counter);
  return invocation.run() && counter.getNumErrors() == 0;
}

}  // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> recording_file_system(Lookups& lookups) {
  return llvm::makeIntrusiveRefCnt<RecordingFileSystem>(lookups);
}

Lookups preprocessor_lookups(std::vector<std::string> command) {
  Lookups lookups;
  LiveLines as_clang;
  preprocess(command, lookups, as_clang);
  if (!as_clang.tests_compiler) return lookups;
  std::ranges::copy(flags_of_gcc(), std::back_inserter(command));
  LiveLines as_gcc;
  preprocess(std::move(command), lookups, as_gcc);
  lookups.gcc_only = gcc_only_code(as_clang, as_gcc);
  return lookups;
}

bool preprocesses(std::vector<std::string> command) {
  Lookups lookups;
  LiveLines live;
  return preprocess(std::move(command), lookups, live);
}

}  // namespace heddle
