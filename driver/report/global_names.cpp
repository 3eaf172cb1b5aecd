#include "report/global_names.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ELFObjectFile.h>

#include <algorithm>
#include <optional>

#include "report/place.h"
#include "support/text.h"

namespace heddle {
namespace {

namespace dwarf = llvm::dwarf;
using llvm::DWARFDie;

// Where Linux loads a position-independent program when addresses are not randomised, before aligning it.
constexpr uint64_t kProgramBase = 0x5555'5555'4aaa;
constexpr int kMostNesting = 32;

DWARFDie type_of(DWARFDie entry) {
  const std::optional<llvm::DWARFFormValue> reference = entry.findRecursively(dwarf::DW_AT_type);
  DWARFDie type = reference ? entry.getAttributeValueAsReferencedDie(*reference) : DWARFDie();
  const auto is_alias = [](dwarf::Tag tag) {
    return tag == dwarf::DW_TAG_typedef || tag == dwarf::DW_TAG_const_type ||
           tag == dwarf::DW_TAG_volatile_type;
  };
  for (int depth = 0; type && is_alias(type.getTag()) && depth < kMostNesting; ++depth)
    type = type.getAttributeValueAsReferencedDie(dwarf::DW_AT_type);
  return type;
}

uint64_t size_of(DWARFDie type) { return type ? type.getTypeSize(sizeof(void*)).value_or(0) : 0; }

// The way from a variable to one of its parts.
class PartPath {
 public:
  PartPath(DWARFDie variable, uint64_t offset)
      : name_(llvm::StringRef(variable.getShortName())), type_(type_of(variable)), offset_(offset) {}

  // It ends at a union, whose live member is not known.
  std::string follow() {
    for (int depth = 0; type_ && depth < kMostNesting; ++depth) {
      const dwarf::Tag tag = type_.getTag();
      const bool is_class = tag == dwarf::DW_TAG_structure_type || tag == dwarf::DW_TAG_class_type;
      if (!(is_class ? enter_member() : tag == dwarf::DW_TAG_array_type && enter_element())) break;
    }
    return offset_ == 0 && !is_reserved_name(name_) ? name_ : "";
  }

 private:
  bool enter_member() {
    for (const DWARFDie member : type_.children()) {
      const std::optional<uint64_t> start = dwarf::toUnsigned(member.find(dwarf::DW_AT_data_member_location));
      const DWARFDie type = type_of(member);
      if (!start || offset_ - *start >= size_of(type) || is_empty(type)) continue;
      const llvm::StringRef name = member.getShortName();
      if (!name.empty() && !is_reserved_name(name)) name_ += "." + name.str();
      type_ = type;
      offset_ -= *start;
      return true;
    }
    return false;
  }

  // An empty base shares its address with the first member.
  static bool is_empty(DWARFDie type) {
    return size_of(type) == 1 && type.getTag() != dwarf::DW_TAG_base_type;
  }

  bool enter_element() {
    uint64_t stride = size_of(type_);
    for (const DWARFDie dimension : type_.children()) {
      const uint64_t count = dwarf::toUnsigned(dimension.find(dwarf::DW_AT_count), 0);
      if (count == 0 || stride < count) return false;
      stride /= count;
      name_ += concat('[', offset_ / stride, ']');
      offset_ %= stride;
    }
    type_ = type_of(type_);
    return true;
  }

  std::string name_;
  DWARFDie type_;
  uint64_t offset_;
};

}  // namespace

struct GlobalNames::File {
  llvm::object::OwningBinary<llvm::object::ObjectFile> binary;
  uint64_t base = 0;
  std::map<uint64_t, uint64_t> sizes = {};  // Of the variables, by their addresses in the file.
  std::unique_ptr<llvm::DWARFContext> debug_information = nullptr;
};

GlobalNames::GlobalNames(const std::string& program) {
  auto binary = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(program));
  const auto* elf = binary ? llvm::dyn_cast<llvm::object::ELF64LEObjectFile>(binary->getBinary()) : nullptr;
  if (!binary || elf == nullptr) return;
  const auto segments = llvm::expectedToOptional(elf->getELFFile().program_headers());
  if (!segments) return;
  uint64_t alignment = 1;
  for (const auto& segment : *segments) alignment = std::max<uint64_t>(alignment, segment.p_align);
  const bool is_movable = elf->getELFFile().getHeader().e_type == llvm::ELF::ET_DYN;
  file_ = std::make_unique<File>(
      File{std::move(*binary), is_movable ? llvm::alignDown(kProgramBase, alignment) : 0});
  for (const llvm::object::ELFSymbolRef symbol : elf->symbols()) {
    const std::optional<uint64_t> address = llvm::expectedToOptional(symbol.getAddress());
    if (address && symbol.getELFType() == llvm::ELF::STT_OBJECT && symbol.getSize() > 0)
      file_->sizes[*address] = symbol.getSize();
  }
}

GlobalNames::~GlobalNames() = default;

std::string GlobalNames::name_at(uint64_t address) const {
  if (!file_) return "";
  // The symbols come first, since the debug information takes far longer to read.
  const uint64_t in_file = address - file_->base;
  const auto after = file_->sizes.upper_bound(in_file);
  if (after == file_->sizes.begin()) return "";
  const auto [start, size] = *std::prev(after);
  if (in_file - start >= size) return "";
  if (!file_->debug_information) {
    file_->debug_information = llvm::DWARFContext::create(
        *file_->binary.getBinary(), llvm::DWARFContext::ProcessDebugRelocations::Ignore, nullptr, "",
        llvm::consumeError, llvm::consumeError);
  }
  llvm::DWARFCompileUnit* unit = file_->debug_information->getCompileUnitForDataAddress(start);
  const DWARFDie variable = unit == nullptr ? DWARFDie() : unit->getVariableForAddress(start);
  return variable ? PartPath(variable, in_file - start).follow() : "";
}

}  // namespace heddle
