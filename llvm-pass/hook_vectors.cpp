// Vector accesses that are intrinsics: masked, gathered and scattered. Each lane that is on is an access.
#include <optional>

#include "hooks.h"
#include "llvm/IR/IntrinsicInst.h"

namespace heddle {
namespace {

constexpr int kNone = -1;

// Which operands say what.
struct VectorAccess {
  int address;  // Of the first lane, or the base of the indices, or a vector of addresses.
  int mask;     // Of bits, or of numbers whose sign counts.
  int stored = kNone;
  int indices = kNone;     // Their scale is the last operand.
  bool is_packed = false;  // The lanes that are on lie next to each other.
};

std::optional<VectorAccess> vector_access_of(const llvm::CallBase& call) {
  // Later versions of LLVM have no operand for the alignment.
  const int last = static_cast<int>(call.arg_size()) - 1;
  switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::masked_load:
    case llvm::Intrinsic::masked_gather: return VectorAccess{.address = 0, .mask = last - 1};
    case llvm::Intrinsic::masked_store:
    case llvm::Intrinsic::masked_scatter: return VectorAccess{.address = 1, .mask = last, .stored = 0};
    case llvm::Intrinsic::masked_expandload: return VectorAccess{.address = 0, .mask = 1, .is_packed = true};
    case llvm::Intrinsic::masked_compressstore:
      return VectorAccess{.address = 1, .mask = 2, .stored = 0, .is_packed = true};
    default: break;
  }
  const llvm::StringRef name = call.getCalledOperand()->getName();
  if (!name.starts_with("llvm.x86.")) return std::nullopt;
  if (name.contains(".ldu.dq")) return VectorAccess{.address = 0, .mask = kNone};
  if (name.contains(".directstore")) return VectorAccess{.address = 0, .mask = kNone, .stored = 1};
  if (name.contains(".maskload.")) return VectorAccess{.address = 0, .mask = 1};
  if (name.contains(".maskstore.")) return VectorAccess{.address = 0, .mask = 1, .stored = 2};
  if (name.ends_with(".maskmov.dqu")) return VectorAccess{.address = 2, .mask = 1, .stored = 0};
  if (name.contains("avx2.gather.") || name.contains(".mask.gather"))
    return VectorAccess{.address = 1, .mask = 3, .indices = 2};
  if (name.contains(".mask.scatter")) return VectorAccess{.address = 0, .mask = 1, .stored = 3, .indices = 2};
  return std::nullopt;
}

unsigned lanes_of(const llvm::Type* type) {
  return llvm::cast<llvm::FixedVectorType>(type)->getNumElements();
}

llvm::Value* is_lane_on(HookBuilder& builder, llvm::Value* mask, unsigned lane) {
  llvm::Value* element = builder.CreateExtractElement(mask, lane);
  const unsigned bits = element->getType()->getScalarSizeInBits();
  return bits == 1 ? element : builder.CreateIsNeg(builder.CreateBitCast(element, builder.getIntNTy(bits)));
}

}  // namespace

bool is_vector_access(const llvm::CallBase& call) { return vector_access_of(call).has_value(); }

void hook_vector(HookBuilder& builder, llvm::CallBase& intrinsic) {
  const VectorAccess access = vector_access_of(intrinsic).value_or(VectorAccess{0, kNone});
  const SiteKind kind = access.stored == kNone ? SiteKind::Read : SiteKind::Write;
  llvm::Type* type =
      access.stored == kNone ? intrinsic.getType() : intrinsic.getArgOperand(access.stored)->getType();
  llvm::Value* address = intrinsic.getArgOperand(access.address);
  if (access.mask == kNone)
    return announce_access(builder, kind, address, builder.getInt64(builder.size_of(type)), access.address);

  llvm::Value* mask = intrinsic.getArgOperand(access.mask);
  llvm::Value* indices = access.indices == kNone ? nullptr : intrinsic.getArgOperand(access.indices);
  const unsigned lanes = std::min(lanes_of(type), lanes_of((indices != nullptr ? indices : mask)->getType()));
  llvm::Value* lane_bytes = builder.getInt64(builder.size_of(type->getScalarType()));
  llvm::Value* site = builder.site({.kind = kind, .operand = access.address});
  llvm::Value* offset = builder.getInt64(0);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    if (indices != nullptr) {
      offset = builder.CreateMul(
          builder.CreateSExt(builder.CreateExtractElement(indices, lane), builder.getInt64Ty()),
          builder.CreateZExt(*std::prev(intrinsic.arg_end()), builder.getInt64Ty()));
    }
    llvm::Value* start = address->getType()->isVectorTy() ? builder.CreateExtractElement(address, lane)
                                                          : builder.CreatePtrAdd(address, offset);
    llvm::Value* size =
        builder.CreateSelect(is_lane_on(builder, mask, lane), lane_bytes, builder.getInt64(0));
    builder.hook(kind == SiteKind::Read ? "read_range" : "write_range", {start, size, site});
    offset = builder.CreateAdd(offset, access.is_packed ? size : lane_bytes);
  }
}

}  // namespace heddle
