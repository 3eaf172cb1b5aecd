// What calls of libraries without instrumentation read, write and order. Each file here is the table of one.
#pragma once

#include <cstdint>

#include "hooks.h"

namespace heddle {

// What a library keeps to itself, by which calls on different objects meet.
enum class LibraryState : uint8_t {
  Calendar,
  CalendarText,
  CharacterState,
  Crypt,
  Digits,
  Environment,
  GammaSign,
  Groups,
  HashTable,
  Hosts,
  Locale,
  Logins,
  Mounts,
  Networks,
  Options,
  Protocols,
  Random48,
  Services,
  TemporaryName,
  TerminalName,
  Tokens,
  Users,

  GlibJobs,
  GlibJobsDone,
  RcuReaders,
  RcuGracePeriods,
  RcuCallbacksDone,
  End,
};

// What is left to the hooks of the call itself.
struct CallEffects {
  uint8_t flags = 0;
  bool switches_fiber = false;
};

// Puts hooks round one call. An argument that is missing or of another type gives null, and null gives no
// hook: the program may have its own function of that name.
class LibraryCall {
 public:
  // An address, and the argument that the source names it by.
  struct Pointer {
    llvm::Value* value = nullptr;
    int operand = kNoParameter;
    llvm::StringRef name = {};
  };

  LibraryCall(HookBuilder& builder, llvm::CallBase& call, llvm::StringRef callee)
      : builder_(builder), call_(call), callee_(callee) {}

  Pointer argument(unsigned index) const;
  // Only after `returns`.
  Pointer result() const;
  // For a step that has no object.
  Pointer nothing() const { return {llvm::ConstantPointerNull::get(builder_.getPtrTy())}; }
  Pointer state(LibraryState state, llvm::StringRef name = {}) const;
  // The pointer that is stored so many bytes into an object.
  Pointer member(Pointer object, uint64_t offset) const;
  // Null stays null.
  Pointer beyond(Pointer object, uint64_t offset) const;
  // `pointer`, or else null.
  Pointer if_null(unsigned index, Pointer pointer) const {
    return only_if(argument(index).value, true, pointer);
  }
  Pointer unless_null(unsigned index, Pointer pointer) const {
    return only_if(argument(index).value, false, pointer);
  }
  Pointer if_result(Pointer pointer) const { return only_if(&call_, false, pointer); }

  llvm::Value* bytes(uint64_t count) const { return builder_.getInt64(count); }
  // An argument that counts elements of this size.
  llvm::Value* count(unsigned index, uint64_t element_bytes = 1) const;

  // Two that give a count and a size.
  llvm::Value* elements(unsigned count_index, unsigned size_index) const {
    return builder_.CreateMul(count(count_index), count(size_index));
  }

  void reads(Pointer address, llvm::Value* size) { access(SiteKind::Read, address, size); }
  void writes(Pointer address, llvm::Value* size) { access(SiteKind::Write, address, size); }
  void reads_state(Pointer state) { reads(state, bytes(LibraryStates::kBytesOfEach)); }
  void writes_state(Pointer state) { writes(state, bytes(LibraryStates::kBytesOfEach)); }
  void reads_text(Pointer text, TextKind kind = TextKind::String, llvm::Value* limit = nullptr);
  void step(LibraryStep step, Pointer object);
  void acquires(Pointer object) { step(LibraryStep::Acquire, object); }
  void releases(Pointer object) { step(LibraryStep::Release, object); }
  void allocates(Pointer block, llvm::Value* size);
  // The library will call this argument, perhaps in another thread. It has to name a function.
  void calls_back(unsigned index, llvm::ArrayRef<LibraryState> acquired, LibraryState released);

  // The call returns in another fiber.
  void switches_fiber() { effects_.switches_fiber = true; }

  // What is said from here on happens after the call.
  void returns();

  void set_flag(SiteFlag flag) { effects_.flags |= flag; }
  CallEffects effects() const { return effects_; }

 private:
  Pointer only_if(llvm::Value* tested, bool is_null, Pointer pointer) const;
  void access(SiteKind kind, Pointer address, llvm::Value* size);
  llvm::Value* site(SiteKind kind, Pointer subject);

  HookBuilder& builder_;
  llvm::CallBase& call_;
  llvm::StringRef callee_;
  CallEffects effects_;
};

struct LibraryModel {
  // Linkage names or globs, between spaces. "NAME()" stands for the indirect calls that function NAME makes.
  llvm::StringLiteral functions;
  void (*describe)(LibraryCall& call);
};

using LibraryModels = llvm::ArrayRef<LibraryModel>;

LibraryModels boost_context_models();
LibraryModels cxx_library_models();
LibraryModels glib_models();
LibraryModels libc_memory_models();
LibraryModels libc_state_models();
LibraryModels pthread_models();
LibraryModels urcu_models();

// Applies every model of the callee, and leaves the builder in front of the call.
CallEffects apply_models(HookBuilder& builder, llvm::CallBase& call, const llvm::Function* callee);

// Whether a function of the C++ library means its atomic updates to release, although it says relaxed.
bool releases_despite_order(llvm::StringRef function);

}  // namespace heddle
