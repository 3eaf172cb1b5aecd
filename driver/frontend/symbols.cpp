#include "frontend/symbols.h"

#include <optional>

#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/MemoryBuffer.h"
#include "support/text.h"

namespace heddle {
namespace {

namespace object = llvm::object;

// A node is a global symbol's name, or a file and the number of a section in it.
using Users = std::multimap<std::string, std::string>;

std::optional<object::OwningBinary<object::ObjectFile>> open_object(const std::string& path) {
  return llvm::expectedToStdOptional(object::ObjectFile::createObjectFile(path));
}

uint32_t flags_of(const object::SymbolRef& symbol) {
  return llvm::expectedToStdOptional(symbol.getFlags()).value_or(0);
}

std::string symbol_name(const object::SymbolRef& symbol) {
  return llvm::expectedToStdOptional(symbol.getName()).value_or("").str();
}

std::string section_node(const object::ObjectFile& file, llvm::Expected<object::section_iterator> section) {
  const object::section_iterator found =
      llvm::expectedToStdOptional(std::move(section)).value_or(file.section_end());
  return found == file.section_end() ? "" : concat(file.getFileName().str(), '#', found->getIndex());
}

void add_uses(const object::ObjectFile& file, Users& users) {
  for (const object::SymbolRef& symbol : file.symbols()) {
    const std::string section = section_node(file, symbol.getSection());
    if ((flags_of(symbol) & object::SymbolRef::SF_Global) != 0 && !section.empty())
      users.emplace(section, symbol_name(symbol));
  }
  for (const object::SectionRef& relocations : file.sections()) {
    const llvm::StringRef name = llvm::expectedToStdOptional(relocations.getName()).value_or("");
    if (name.contains(".debug") || name.contains(".eh_frame")) continue;
    const std::string user = section_node(file, relocations.getRelocatedSection());
    for (const object::RelocationRef& relocation : relocations.relocations()) {
      const object::symbol_iterator used = relocation.getSymbol();
      if (used == file.symbol_end()) continue;
      const bool global = (flags_of(*used) & object::SymbolRef::SF_Global) != 0;
      users.emplace(global ? symbol_name(*used) : section_node(file, used->getSection()), user);
    }
  }
}

}  // namespace

std::set<std::string> defined_symbols(const std::string& object) {
  std::set<std::string> names;
  const auto binary = open_object(object);
  if (!binary) return names;
  constexpr uint32_t kMask = object::SymbolRef::SF_Global | object::SymbolRef::SF_Undefined;
  for (const object::SymbolRef& symbol : binary->getBinary()->symbols()) {
    if ((flags_of(symbol) & kMask) == object::SymbolRef::SF_Global) names.insert(symbol_name(symbol));
  }
  return names;
}

std::map<std::string, std::string> reached_targets(const std::vector<std::string>& objects,
                                                   const std::set<std::string>& roots,
                                                   const std::set<std::string>& targets) {
  Users users;
  for (const std::string& path : objects) {
    if (const auto binary = open_object(path)) add_uses(*binary->getBinary(), users);
  }
  std::map<std::string, std::string> reaches;
  std::vector<std::string> queue(targets.begin(), targets.end());
  for (const std::string& target : targets) reaches[target] = target;
  for (size_t next = 0; next < queue.size(); ++next) {
    const std::string target = reaches[queue[next]];
    for (auto [use, end] = users.equal_range(queue[next]); use != end; ++use) {
      if (reaches.emplace(use->second, target).second) queue.push_back(use->second);
    }
  }
  std::erase_if(reaches, [&](const auto& entry) { return !roots.contains(entry.first); });
  return reaches;
}

bool is_instrumented(const std::string& file) {
  const auto buffer = llvm::MemoryBuffer::getFile(file, false, false);
  return buffer && (*buffer)->getBuffer().contains("__heddle_register_sites");
}

}  // namespace heddle
