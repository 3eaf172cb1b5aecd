#include "jobs/scan/change.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <filesystem>

#include "frontend/source_text.h"
#include "frontend/symbol_hints.h"
#include "jobs/diff/recipes.h"
#include "support/error.h"
#include "support/files.h"
#include "support/git.h"
#include "support/text.h"

namespace heddle {
namespace {

bool may_be_code(const std::string& path) {
  const std::string extension = llvm::StringRef(std::filesystem::path(path).extension().string()).lower();
  return is_source(path) || extension.starts_with(".h") ||
         (extension.empty() && path.find("include/") != std::string::npos) ||
         llvm::is_contained({".inc", ".inl", ".ipp", ".tcc", ".tpp", ".def"}, extension);
}

std::set<uint32_t> lines_with_code(const std::vector<RawToken>& tokens) {
  std::set<uint32_t> lines;
  for (const RawToken& token : tokens) lines.insert(token.line);
  return lines;
}

// "+12,3" or "-7" of a hunk's head, as the first line and the one after the last.
std::pair<uint32_t, uint32_t> hunk_range(llvm::StringRef text) {
  const auto [start, length] = text.drop_front().split(',');
  uint32_t first = 0;
  uint32_t count = 1;
  start.getAsInteger(10, first);
  length.getAsInteger(10, count);
  return {first, first + count};
}

// "a.h:3-5", "a.h:9"
void add_ranges(const std::string& file, const std::set<uint32_t>& lines, Words& ranges) {
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const uint32_t first = *line;
    while (lines.contains(*line + 1)) ++line;
    ranges.push_back(concat(display_path(file), ':', first, first == *line ? "" : concat('-', *line)));
  }
}

}  // namespace

bool ChangedCode::reaches(const ScanCandidate& candidate) const {
  const auto is_changed = [&](const FunctionFacts* function) {
    return functions.contains(function) ||
           llvm::any_of(function->bodies, [&](const SourceRange& body) { return files.contains(body.file); });
  };
  if (files.contains(candidate.file)) return true;
  return llvm::any_of(candidate.reached, [&](const FunctionFacts* function) {
    return (candidate.owners.empty() || function->owner == candidate.interface.front()->owner) &&
           is_changed(function);
  });
}

ProjectChange::ProjectChange(const Project& project, const std::string& revision)
    : project_(project), database_(project.database) {
  // Not --show-toplevel, which would resolve a link that the database does not.
  const std::optional<std::string> up = git({"-C", project.root, "rev-parse", "--show-cdup"});
  if (!up)
    throw Error(concat("--since needs a git repository, and ", display_path(project.root), " is in none"));
  top_ = absolute_path(up->empty() ? "." : *up, project.root);
  const auto commit =
      git({"-C", top_, "rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  if (!commit)
    throw Error(concat("--since: '", printable(revision), "' is not a revision of this git repository"));
  const std::optional<std::string> base = git({"-C", top_, "merge-base", *commit, "HEAD"});
  if (!base)
    throw Error(concat("--since: '", printable(revision),
                       "' has no common ancestor with HEAD. A shallow clone needs git fetch --unshallow"));
  base_ = base->substr(0, 12);
  const auto changed =
      git({"-C", top_, "diff", "--name-status", "-z", "--find-renames", "--no-ext-diff", base_, "--"});
  const auto untracked = git({"-C", top_, "ls-files", "-z", "--others", "--exclude-standard"});
  if (!changed || !untracked) throw Error(concat("git cannot compare the working tree with ", base_));
  llvm::SmallVector<llvm::StringRef> fields;
  llvm::StringRef(*changed).split(fields, '\0', -1, false);
  for (size_t at = 0; at + 1 < fields.size();) {
    const char status = fields[at++].front();
    const std::string old_path = fields[at++].str();
    const std::string path = status == 'R' && at < fields.size() ? fields[at++].str() : old_path;
    add_file(status == 'A' ? "" : old_path, path);
  }
  // Not what a build or Heddle has left behind.
  std::set<std::string> own(project.headers.begin(), project.headers.end());
  for (const ProjectSource& source : project.sources) own.insert(source.path);
  for (const std::string& path : split(*untracked, '\0')) {
    if (own.contains(absolute_path(path, top_))) add_file("", path);
  }
}

void ProjectChange::add_file(const std::string& old_path, const std::string& path) {
  if (!may_be_code(path)) return;
  const std::string file = absolute_path(path, top_);
  const std::string text = source_text(file);
  const std::vector<RawToken> tokens = raw_tokens(text);
  ChangedFile change = {old_path.empty() ? "" : absolute_path(old_path, top_), lines_with_code(tokens), {}};
  if (!old_path.empty() && !text.empty()) {
    const std::string blob = concat(base_, ':', old_path);
    const std::string patch =
        git({"-C", top_, "--literal-pathspecs", "diff", "--unified=0", "--inter-hunk-context=0",
             "--no-ext-diff", "--no-color", "--text", blob, path})
            .value_or("");
    const std::string old_text = git({"-C", top_, "cat-file", "blob", blob}).value_or("");
    const bool is_same =
        std::ranges::equal(tokens, raw_tokens(old_text), {}, &RawToken::text, &RawToken::text);
    if (is_same && path == old_path) return;
    const std::set<uint32_t> with_code = std::exchange(change.lines, {});
    for (const llvm::StringRef line : is_same ? std::vector<std::string_view>() : lines_of(patch)) {
      const Words head = line.starts_with("@@ -") ? split(line, ' ') : Words();
      if (head.size() < 3) continue;
      const auto [first, end] = hunk_range(head[2]);
      const auto [old_first, old_end] = hunk_range(head[1]);
      const size_t known = change.lines.size();
      change.lines.insert(with_code.lower_bound(first), with_code.lower_bound(end));
      if (change.lines.size() == known && old_end > old_first) change.cuts.insert(first);
    }
    // A comment has opened or closed around code.
    if (!is_same && change.lines.empty() && change.cuts.empty()) change.cuts.insert(0);
  }
  files_[file] = std::move(change);
}

ChangedCode ProjectChange::code_in(const ProjectIndex& index) const {
  ChangedCode code;
  std::map<std::string, ChangedFile> outside = files_;
  for (const auto& [key, function] : index.functions()) {
    for (const auto& [file, first, last] : function.bodies) {
      const auto change = files_.find(file);
      if (change == files_.end()) continue;
      const auto is_line = [&](uint32_t line) { return first <= line && line <= last; };
      const auto is_cut = [&](uint32_t line) { return first <= line && line < last; };
      if (llvm::any_of(change->second.lines, is_line) || llvm::any_of(change->second.cuts, is_cut))
        code.functions.insert(&function);
      std::erase_if(outside[file].lines, is_line);
      std::erase_if(outside[file].cuts, is_cut);
    }
  }
  for (const auto& [file, rest] : outside) {
    if (rest.lines.empty() && rest.cuts.empty()) continue;
    code.files.insert(file);
    if (is_source(file)) continue;
    // A macro, a constant or the layout of a class.
    for (const IndexedFile& unit : index.files()) {
      if (unit.reads.contains(file)) code.files.insert(unit.path);
    }
    const std::string name = file_name(file);
    for (const auto& [key, one] : index.classes()) {
      if (!one.file.empty() && !code.files.contains(one.file) &&
          source_text(one.file).find(name) != std::string::npos)
        code.files.insert(one.file);
    }
  }
  return code;
}

Words ProjectChange::lines_not_run(const std::set<const FunctionFacts*>& functions,
                                   const LineCoverage& coverage) const {
  std::map<std::string, std::set<uint32_t>> missed;
  const std::map<uint32_t, LineState> none;
  for (const FunctionFacts* function : functions) {
    for (const auto& [file, first, last] : function->bodies) {
      const auto change = files_.find(file);
      if (change == files_.end() || !project_.is_subject(file)) continue;
      const auto covered = coverage.find(display_path(file));
      const std::map<uint32_t, LineState>& states = covered == coverage.end() ? none : covered->second;
      const bool has_run = std::any_of(states.lower_bound(first), states.upper_bound(last),
                                       [](const auto& line) { return line.second != LineState::NotRun; });
      const std::set<uint32_t>& lines = change->second.lines;
      // Of a function that ran, only the lines that access memory leave a trace.
      for (const uint32_t line : llvm::make_range(lines.lower_bound(first), lines.upper_bound(last))) {
        if (!has_run || (states.contains(line) && states.at(line) == LineState::NotRun))
          missed[file].insert(line);
      }
    }
  }
  Words ranges;
  for (const auto& [file, lines] : missed) add_ranges(file, lines, ranges);
  return ranges;
}

void ProjectChange::write_old_version(const std::string& scratch) {
  const std::string root = write_revision(top_, base_, scratch);
  checkouts_ = {{Checkout{root, root, top_, top_}, Checkout{top_, top_, top_, top_}}};
  if (database_.empty()) return;
  try {
    old_database_ = database_in(checkouts_, Version::Old, database_);
  } catch (const Error&) {
    return;  // Every source is new.
  }
  std::vector<SourceSymbols> hints = load_symbol_hints(database_);
  for (SourceSymbols& hint : hints) {
    const auto change = files_.find(hint.source);
    const std::string& before =
        change == files_.end() || change->second.old_path.empty() ? hint.source : change->second.old_path;
    hint.source = counterpart(checkouts_, Version::Old, before).value_or(before);
  }
  if (old_database_ != database_) save_symbol_hints(old_database_, hints);
}

std::optional<Both<ClassRecipe>> ProjectChange::recipes_of(const ClassRecipe& recipe) const {
  ClassRecipe old = recipe;
  if (const auto change = files_.find(recipe.header); change != files_.end())
    old.header = change->second.old_path;
  if (old.header.empty()) return std::nullopt;
  old = move_recipe(std::move(old), top_, checkouts_[Version::Old].root);
  std::erase_if(old.options.includes, [](const std::string& header) {
    return header.starts_with('/') && source_text(header).empty();
  });
  old.options.build_dir = old_database_;
  return Both<ClassRecipe>{{std::move(old), recipe}};
}

Origins ProjectChange::origins_of(const Both<ClassRecipe>& recipes) const {
  Origins origins = {checkouts_, database_};
  const auto change = files_.find(recipes[Version::New].header);
  if (change != files_.end() && change->second.old_path != change->first)
    origins.headers = {{recipes[Version::Old].header, recipes[Version::New].header}};
  return origins;
}

}  // namespace heddle
