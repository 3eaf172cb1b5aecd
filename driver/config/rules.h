// The rules by which Heddle leaves calls or results out, or guesses from a name. The manual's list is this
// table.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heddle {

// A row of the table. A rule that looks at several things has several rows with one name.
enum class Rule : uint8_t {
  Clock,
  Address,
  Random,
  Unrepeatable,
  Batch,
  Token,
  TimerPeriod,
  TimerNumber,
  TimerDue,
  ApproximateName,
  BufferResult,
  InputPointer,
  SwappedPointer,
  DeferredOutput,
  RepeatedCallback,
  CallingBack,
  ThrowingCallback,
  CrossedCallbacks,
  HeldTask,
  SeesWaiters,
  StaleResult,
  EarlyStore,

  UnsafeName,
  UnsafeComment,
  ClassComment,
  ClassCommentExcepts,
  SetUpName,
  TearDownName,
  TearsDown,
  ResetsLock,
  BeforeDestructor,
  Releases,
  OwnHandle,
  HandleKey,
  EarlyEnd,
  LongTeardown,
  LockedName,
  LockState,
  LockName,
  LockClass,
  LockWaits,
  LockWraps,
  TryLock,
  TimedLock,
  SharedLock,
  UnlockName,
  BeginEnd,
  Iteration,
  Assignment,
  Friend,
  FreeFunction,
  Comparator,
  OutsideNumber,
  OutsideHeader,
  Initialiser,
  Destroys,
  Frees,
  Closes,
  Retains,
  LastEnumerator,
  DefaultArgument,
  Unsynchronised,
  UnsynchronisedHandle,
  TryName,
  HandleState,
  UnlockedSetter,
  SumOfParts,
  CapacityName,
  OneProducer,
  OneConsumer,
  OneConsumerPeeks,

  PathString,
  Descriptor,
  KeyString,
  KeyNumber,
  WaitLength,
  Deadline,
  Payload,
  Size,
  Count,
  NoLimit,
  Alignment,
  Flags,
  Setter,
  CreateOption,
  OpaqueMaker,
  ArrayOrMaker,
  Length,
  LengthType,
  RangeStart,
  RangeType,
  OutputBuffer,
  Allocator,
  UpdateFunction,
  UpdateUnderLock,
  TemplateCallable,
  TemplateIndex,
  TemplateIterator,
  TemplateConstIterator,
  TemplateDuration,
  TemplateTimePoint,
  TemplateRange,
  TemplateAllocator,
  TemplateKey,
  TemplatePack,
  TemplatePolicy,
  TemplateMap,
  State,

  SuccessName,
  Synchronises,
  LibraryAtomic,
  LibraryWait,
  LibraryLock,
  LibraryLocks,
  LibraryGuard,
  LibrarySetUp,
  LibraryThread,
  LibraryStart,
  LibraryChanges,
  LibraryFills,
  AtomicAssembly,
  SharedComment,
  UnsharedComment,
  SharedAnnotation,
  InternalScope,
  TestFolder,
  ForeignFolder,
  MutexParameter,
  HintProducer,
  HintConsumer,
  HintSetup,
  HintMayFail,
  HintApproximate,
};

enum class RuleKind : uint8_t {
  Weakens,  // It leaves calls or results out.
  Guesses,  // It chooses arguments.
  Advises,  // It only serves an option that the user gives or leaves out, and is always on.
};

struct RuleRow {
  Rule rule;
  RuleKind kind;
  std::string_view name;
  std::string_view when;    // What it looks at.
  std::string_view effect;  // The first row's is that of the rule.
  std::string_view option;  // What overrides it for one method, if anything does.
  // As for has_word. A name must have one of `words`, one of `also` if there are any, and none of `unless`.
  std::string_view words = {};
  std::string_view also = {};
  std::string_view unless = {};
};

std::span<const RuleRow> rule_table();
const RuleRow& row_of(Rule rule);
// The first row with the same name.
const RuleRow& head_of(Rule rule);
// Of those that can be switched off.
std::vector<std::string> rule_names();

// Whether the name has the row's words.
bool fits(Rule rule, std::string_view name);
// Likewise, but the row's exceptions are looked for in `other`.
bool fits(Rule rule, std::string_view name, std::string_view other);

// The rules that --no-rule has left on.
class RuleSet {
 public:
  // Names or globs.
  explicit RuleSet(const std::vector<std::string>& switched_off = {});

  bool has(Rule rule) const { return !off_[static_cast<size_t>(rule)]; }
  bool matches(Rule rule, std::string_view name) const { return has(rule) && fits(rule, name); }

 private:
  std::vector<bool> off_;
};

}  // namespace heddle
