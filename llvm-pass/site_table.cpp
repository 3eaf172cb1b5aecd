#include "site_table.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace heddle {
namespace {

template <typename Record>
llvm::StringRef bytes_of(llvm::ArrayRef<Record> records) {
  return {reinterpret_cast<const char*>(records.data()), records.size() * sizeof(Record)};
}

SiteIdentity identity_of(const InlineChain& chain, SiteKind kind) {
  llvm::SmallVector<uint64_t> parts{static_cast<uint64_t>(kind)};
  for (const Origin* origin : chain) parts.push_back(origin->identity);
  return llvm::xxh3_64bits(bytes_of<uint64_t>(parts));
}

Operand operand_of(const Origin& origin, int operand) {
  const unsigned index = operand == kNoParameter ? origin.subject : operand;
  return index < origin.operands.size() ? origin.operands[index] : Operand();
}

// `value`, in a method that was called on `node->count`, is `node->count.value`.
std::string with_owners(Operand member, llvm::ArrayRef<const Origin*> callers) {
  llvm::StringRef name = member.spelling;
  const llvm::StringRef sigil = name.take_while([](char letter) { return letter == '*' || letter == '&'; });
  std::string text = name.drop_front(sigil.size()).str();
  for (const Origin* caller : llvm::reverse(callers)) {
    if (!member.starts_at_this) break;
    const Operand owner = operand_of(*caller, member.parameter);
    if (owner.is_whole_parameter) {
      member.parameter = owner.parameter;
      continue;
    }
    if (!owner.is_member || owner.spelling.empty()) break;
    name = owner.spelling;
    const bool through_pointer = name.consume_front("*");
    text.insert(0, name.str() + (through_pointer ? "->" : "."));
    member = owner;
  }
  return sigil.str() + text;
}

// Follows the address outwards through the calls that passed it, until one of them has a name for it: `_M_i`
// in std::atomic is `count_` to its caller.
std::string object_of(llvm::ArrayRef<const Origin*> chain, int operand) {
  llvm::StringRef spelling;
  for (; !chain.empty(); chain = chain.drop_back()) {
    const Operand address = operand_of(*chain.back(), operand);
    if (!address.spelling.empty()) spelling = address.spelling;
    if (!chain.back()->function->in_library && !address.is_whole_parameter) {
      return address.spelling.empty() ? spelling.str() : with_owners(address, chain.drop_back());
    }
    operand = address.parameter;
  }
  return spelling.str();
}

// The library's code counts as part of the function that it was inlined into.
bool races_are_ignored(const InlineChain& chain) {
  for (const Origin* origin : llvm::reverse(chain)) {
    if (origin->function->races_ignored) return true;
    if (!origin->function->in_library) break;
  }
  return false;
}

uint16_t flags_of(const InlineChain& chain, const SiteDescription& site) {
  const bool is_atomic = site.kind >= SiteKind::AtomicLoad && site.kind <= SiteKind::AtomicUpdate;
  // The program's own atomics are reached through std::atomic, std::atomic_ref and their helpers.
  const SourceFunction& innermost = *chain.back()->function;
  const bool is_librarys_own = is_atomic && innermost.in_library && !innermost.name.contains("atomic");
  return site.flags | (races_are_ignored(chain) ? kSiteRacesIgnored : 0) |
         (chain.back()->is_barrier ? kSiteIsBarrier : 0) | (is_librarys_own ? kSiteIsLibrarysOwn : 0);
}

void place_at(LocationRecord& record, uint32_t line, uint32_t column) {
  record.line = line;
  record.column = column;
  if (record.line != line) record.line = 0;
  if (record.column != column) record.column = 0;
}

}  // namespace

SiteTable::SiteTable(llvm::Module& module) : module_(module) {
  llvm::Type* id = llvm::Type::getInt32Ty(module.getContext());
  first_id_ = new llvm::GlobalVariable(module, id, /*isConstant=*/false, llvm::GlobalValue::InternalLinkage,
                                       llvm::ConstantInt::get(id, 0), "heddle.first_site");
  intern("");
}

uint32_t SiteTable::add(const InlineChain& chain, const SiteDescription& site) {
  sites_.push_back(
      {.identity = identity_of(chain, site.kind),
       .location = intern_location(chain),
       .object = intern(site.object.empty() ? object_of(chain, site.operand) : site.object.str()),
       .callee = intern(site.callee),
       .kind = site.kind,
       .reserved = 0,
       .flags = flags_of(chain, site)});
  return sites_.size() - 1;
}

uint32_t SiteTable::intern(llvm::StringRef text) {
  const auto [entry, added] = string_offsets_.try_emplace(text, strings_.size());
  if (added) strings_.append(text).push_back('\0');
  return entry->second;
}

uint32_t SiteTable::intern_file(const llvm::DIFile* file) {
  if (file == nullptr) return 0;
  const auto [entry, added] = file_offsets_.try_emplace(file);
  if (added) {
    llvm::SmallString<256> path;
    if (!llvm::sys::path::is_absolute(file->getFilename())) path = file->getDirectory();
    llvm::sys::path::append(path, file->getFilename());
    llvm::sys::path::remove_dots(path);
    // Only the file system knows where `..` leads after a symbolic link.
    llvm::SmallString<256> real;
    entry->second =
        intern(path.str().contains("/../") && !llvm::sys::fs::real_path(path, real) ? real : path);
  }
  return entry->second;
}

uint32_t SiteTable::intern_location(const InlineChain& chain) {
  uint32_t caller = 0;
  for (const Origin* origin : chain) {
    const llvm::DISubprogram* declaration = origin->function->declaration;
    // A nodebug function, such as a vector intrinsic, asks to be seen as part of its caller.
    if (declaration == nullptr && caller != 0 && locations_[caller - 1].line != 0) continue;
    LocationRecord record{
        .function = intern(origin->function->name), .file = 0, .line = 0, .column = 0, .inlined_at = caller};
    if (origin->location != nullptr && origin->location->getLine() != 0) {
      record.file = intern_file(origin->location->getFile());
      place_at(record, origin->location->getLine(), origin->location->getColumn());
    } else if (declaration != nullptr) {
      record.file = intern_file(declaration->getFile());
      place_at(record, declaration->getLine(), 0);
    }
    const auto [entry, added] = location_indices_.try_emplace(
        {record.function, record.file, uint32_t{record.line}, uint32_t{record.column}, caller},
        locations_.size());
    if (added) locations_.push_back(record);
    caller = entry->second + 1;
  }
  return caller - 1;
}

void SiteTable::emit() {
  const SiteTableHeader header{.version = kSiteTableVersion,
                               .site_count = static_cast<uint32_t>(sites_.size()),
                               .location_count = static_cast<uint32_t>(locations_.size()),
                               .string_bytes = static_cast<uint32_t>(strings_.size())};
  const std::string bytes = (bytes_of<SiteTableHeader>(header) + bytes_of<SiteRecord>(sites_) +
                             bytes_of<LocationRecord>(locations_) + strings_)
                                .str();
  llvm::LLVMContext& context = module_.getContext();
  llvm::Constant* contents = llvm::ConstantDataArray::getString(context, bytes, /*AddNull=*/false);
  auto* table = new llvm::GlobalVariable(module_, contents->getType(), /*isConstant=*/true,
                                         llvm::GlobalValue::InternalLinkage, contents, "heddle.sites");
  table->setAlignment(llvm::Align(alignof(SiteRecord)));

  llvm::Function* constructor = llvm::createSanitizerCtor(module_, "heddle.register_sites");
  llvm::IRBuilder<> builder(constructor->getEntryBlock().getTerminator());
  const llvm::FunctionCallee hook =
      module_.getOrInsertFunction("__heddle_register_sites", builder.getInt32Ty(), builder.getPtrTy());
  builder.CreateStore(builder.CreateCall(hook, table), first_id_);
  llvm::appendToGlobalCtors(module_, constructor, /*Priority=*/0);
}

}  // namespace heddle
