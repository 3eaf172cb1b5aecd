#include "jobs/reproduce/headers.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <set>

#include "frontend/source_text.h"
#include "support/files.h"

namespace heddle {
namespace {

struct ProjectHeader {
  std::string path;
  std::set<std::string> classes;    // That it defines.
  std::set<std::string> functions;  // Every name before a bracket.
  std::set<std::string> namespaces;
};

ProjectHeader read_project_header(const std::string& path) {
  ProjectHeader header{path, {}, {}, {}};
  const std::string text = source_text(path);
  const std::vector<RawToken> tokens = raw_tokens(text);
  std::string_view keyword;  // Of the declaration whose head this is.
  for (size_t index = 0; index + 1 < tokens.size(); ++index) {
    const RawToken& token = tokens[index];
    const std::string_view next = tokens[index + 1].text;
    if (token.text == "class" || token.text == "struct" || token.text == "namespace") keyword = token.text;
    if (token.text == ";" || token.text == "{" || token.text == ":") keyword = {};
    if (!token.is_name) continue;
    if (next == "(") header.functions.emplace(token.text);
    if (keyword == "namespace") {
      header.namespaces.emplace(token.text);
    } else if (!keyword.empty() && (next == "{" || next == ":" || next == "final" || next == "<")) {
      header.classes.emplace(token.text);
    }
  }
  return header;
}

std::string stem_of(const std::string& path) {
  // As in queue-inl.h and queue.impl.hpp.
  const std::string name = llvm::StringRef(file_name(path)).lower();
  return name.substr(0, std::min(name.find('.'), name.find("-inl")));
}

// 0 if the frame has nothing to do with the header.
int fitness(const PastedFrame& frame, const ProjectHeader& header, bool in_project_file) {
  const std::vector<std::string>& parts = frame.function.parts;
  const std::string name = parts.empty() ? "" : llvm::StringRef(parts.back()).ltrim('~').str();
  const bool declares = header.functions.contains(name);
  const bool has_class = parts.size() > 1
                             ? std::any_of(parts.begin(), parts.end() - 1,
                                           [&](const auto& part) { return header.classes.contains(part); })
                             : header.classes.contains(name);
  const bool same_stem = in_project_file && stem_of(frame.file) == stem_of(header.path);
  const bool same_namespace = parts.size() > 1 && header.namespaces.contains(parts.front());
  const bool is_free = parts.size() == 1 ? in_project_file || frame.file.empty() : same_namespace;
  if (!has_class && !same_stem && !(declares && is_free)) return 0;
  return (has_class ? 8 : 0) + (same_stem ? 4 : 0) + (declares ? 2 : 0) + (same_namespace ? 1 : 0);
}

}  // namespace

std::vector<std::string> infer_headers(const std::vector<CrashReport>& reports,
                                       const CompileDatabase& database) {
  constexpr size_t kMostFrames = 512;
  std::vector<ProjectHeader> headers;
  std::set<std::string> stems;
  for (const ProjectSource& source : database.sources()) stems.insert(stem_of(source.path));
  for (const std::string& path : database.headers()) {
    headers.push_back(read_project_header(path));
    stems.insert(stem_of(path));
  }
  std::vector<std::string> paths;
  size_t frames = 0;
  const auto look_up = [&](const PastedFrame& frame) {
    if (frame.function.is_standard() || ++frames > kMostFrames) return;
    const bool in_project_file = !frame.file.empty() && stems.contains(stem_of(frame.file));
    const auto score = [&](const ProjectHeader& header) { return fitness(frame, header, in_project_file); };
    const auto best = std::ranges::max_element(headers, {}, score);
    if (best != headers.end() && score(*best) > 0 && std::ranges::count(paths, best->path) == 0)
      paths.push_back(best->path);
  };
  for (const CrashReport& report : reports) {
    for (const PastedStack& stack : report.stacks) {
      if (stack.role != StackRole::Irrelevant) std::ranges::for_each(stack.frames, look_up);
    }
  }
  return paths;
}

}  // namespace heddle
