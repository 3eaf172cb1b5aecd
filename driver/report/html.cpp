// The page is page/*, with the report as JSON inside it. Its script puts every string into the page as text.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <set>

#include "compiler/installation.h"
#include "report/causes.h"
#include "report/class_text.h"
#include "report/formats.h"
#include "report/interleaving.h"
#include "report/json_parts.h"
#include "report/text.h"
#include "report/timeline.h"
#include "support/files.h"

namespace heddle {
namespace {

constexpr uint64_t kLargestSourceBytes = uint64_t{4} << 20;
// They share one scope, and the last starts the page.
constexpr const char* kScripts[] = {"data.js",  "source.js",   "alignment.js", "timeline.js",
                                    "waits.js", "overview.js", "finding.js",   "page.js"};

bool has_source_extension(const std::string& path) {
  return llvm::is_contained({".c", ".C", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".h++",
                             ".inc", ".inl", ".ipp", ".tcc", ".tpp"},
                            std::filesystem::path(path).extension().string());
}

class PageData {
 public:
  PageData(JsonWriter& out, const Report& report) : out_(out), report_(report) {}

  void write() {
    out_.member("verdict", verdict_text(report_));
    out_.member("error", report_.error);
    Report without_tests = report_;
    without_tests.scope.tests.clear();  // They have a table.
    out_.member("scope", scope_sentences(without_tests));
    write_tests(out_, report_.scope.tests);
    write_classes(out_, report_.scope.classes.value_or(std::vector<ClassNote>()));
    out_.member("class_counts", report_.scope.classes ? class_counts(*report_.scope.classes) : "");
    write_coverage(out_, report_.scope.coverage);
    for (const auto& [file, lines] : report_.scope.coverage) {
      if (llvm::any_of(lines, [](const auto& line) { return line.second != LineState::NotRun; }))
        files_.insert(display_path(file));
    }
    std::vector<const Finding*> findings;
    for (const Cause& cause : causes_of(report_.findings)) {
      findings.push_back(cause.head);
      llvm::append_range(findings, cause.others);
      followers_.insert(cause.others.begin(), cause.others.end());
    }
    llvm::append_range(findings, llvm::make_pointer_range(report_.other_findings));
    out_.objects("findings", findings, [&](const Finding* finding) { write_finding(*finding); });
    files_.erase("");
    out_.objects("sources", files_, [&](const std::string& path) { write_source(path); });
  }

 private:
  void write_finding(const Finding& finding) {
    out_.member("id", finding.id);
    out_.member("title", title_with_class(finding));
    out_.member("excuse", finding.excuse);
    out_.member("count", finding.count);
    out_.member("follows", followers_.contains(&finding));
    out_.member("replay", finding.schedule_path.empty() ? "" : replay_line(finding));
    if (const Frame* frame = user_frame(finding.stack); frame != nullptr && frame->line != 0) {
      out_.member("file", display_path(frame->file));
      out_.member("line", frame->line);
      files_.insert(display_path(frame->file));
    }
    Finding shown = finding;
    if (finding.execution || finding.timelines) shown.interleaving.clear();
    out_.member("text", finding_text(shown));
    if (finding.execution) {
      const EventNames names(*finding.execution, program_of(finding));
      write_with_sources(timelines_of(finding, names, Extent::ManyEvents));
    } else if (finding.timelines) {
      write_with_sources(*finding.timelines);
    }
  }

  void write_with_sources(const Timelines& timelines) {
    write_timelines(out_, timelines);
    std::set<int64_t> files;
    for (const TimelineRow& row : timelines.failing.rows) files.insert(row.file);
    if (timelines.passing) {
      for (const TimelineRow& row : timelines.passing->rows) files.insert(row.file);
    }
    for (const int64_t file : files) files_.insert(timelines.strings[static_cast<size_t>(file)]);
  }

  void write_source(const std::string& path) {
    out_.member("path", path);
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(path, error);
    if (error) return out_.member("problem", error.message());
    if (size > kLargestSourceBytes)
      return out_.member("problem", concat("it has more than ", kLargestSourceBytes >> 20, " MB"));
    // A report from elsewhere could name any file of this machine.
    if (report_.command == "merge" && !has_source_extension(path))
      return out_.member("problem", "its name is not that of a C or C++ file");
    const auto file = llvm::MemoryBuffer::getFile(path);
    if (!file) return out_.member("problem", file.getError().message());
    out_.member("lines", lines_of((*file)->getBuffer()));
  }

  JsonWriter& out_;
  const Report& report_;
  std::set<std::string> files_;
  std::set<const Finding*> followers_;
};

}  // namespace

std::string format_html(const Report& report) {
  std::string data;
  // Without a "<" nothing can end the script element.
  for (const char letter : json_document([&](JsonWriter& out) { PageData(out, report).write(); }, 0)) {
    data += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  }
  const auto part = [](const char* name) { return read_file(installation().resource_dir / "page" / name); };
  std::string scripts;
  for (const char* name : kScripts) scripts += part(name);
  std::string page = part("page.html");
  const auto fill = [&](std::string_view mark, const std::string& content) {
    page.replace(page.find(mark), mark.size(), content);
  };
  fill("/* styles */", part("page.css"));
  fill("/* scripts */", scripts);
  fill("/* data */", data);
  return page;
}

}  // namespace heddle
