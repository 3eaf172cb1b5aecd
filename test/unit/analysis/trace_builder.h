// Traces and site tables written by hand, so that the analyses are tested without a runtime.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "explore/site_table.h"
#include "support/text.h"

namespace heddle {

class TraceBuilder {
 public:
  static constexpr uint64_t kX = 0x1000;
  static constexpr uint64_t kY = 0x1008;
  static constexpr uint64_t kLock = 0x1040;
  static constexpr uint64_t kOtherLock = 0x1080;

  // The events that follow are made by this thread, in this method of the code under test.
  TraceBuilder& in(ThreadId thread, const std::string& method) {
    thread_ = thread;
    method_ = method;
    position_ = 0;
    const auto [entry, fresh] = contexts_.try_emplace(method, trace.contexts.size() + 1);
    if (fresh) trace.contexts.push_back({0, site("worker", "test.cpp", method, SiteKind::Call)});
    context_ = entry->second;
    return *this;
  }

  // Each event is a step of its own, and its site is named by its kind and its rank among the method's like
  // it.
  TraceBuilder& add(EventKind kind, uint64_t address, uint64_t value = 0, uint8_t order = 0) {
    if (position_++ == 0) ranks_.clear();
    const std::string name = concat(static_cast<int>(kind), "@", address);
    const SiteId id = site(method_, "subject.h", concat(name, "#", ranks_[name]++), SiteKind::Read);
    const auto step = static_cast<uint32_t>(trace.events.size() + 1);
    trace.events.push_back({address, value, 0, id, context_, step, 8, thread_, kind, order, 0});
    return *this;
  }

  TraceBuilder& read(uint64_t address) { return add(EventKind::Read, address, memory_[address]); }
  TraceBuilder& write(uint64_t address, uint64_t value) {
    return add(EventKind::Write, address, memory_[address] = value);
  }
  TraceBuilder& lock(uint64_t address = kLock) { return add(EventKind::Lock, address); }
  TraceBuilder& unlock(uint64_t address = kLock) { return add(EventKind::Unlock, address); }

  SiteTable sites() const {
    const SiteTableHeader header{kSiteTableVersion, static_cast<uint32_t>(sites_.size()),
                                 static_cast<uint32_t>(locations_.size()),
                                 static_cast<uint32_t>(strings_.size())};
    std::string table(reinterpret_cast<const char*>(&header), sizeof header);
    table.append(reinterpret_cast<const char*>(sites_.data()), sites_.size() * sizeof(SiteRecord));
    table.append(reinterpret_cast<const char*>(locations_.data()),
                 locations_.size() * sizeof(LocationRecord));
    return SiteTable({table + strings_});
  }

  Trace trace;

 private:
  uint32_t string(const std::string& text) {
    const auto offset = static_cast<uint32_t>(strings_.size());
    strings_.append(text).push_back('\0');
    return offset;
  }

  SiteId site(const std::string& function, const std::string& file, const std::string& name, SiteKind kind) {
    const auto [entry, fresh] = ids_.try_emplace(function + " " + name, sites_.size() + 1);
    if (fresh) {
      const uint32_t callee = kind == SiteKind::Call ? string(name) : 0;
      sites_.push_back({stable_hash(entry->first), static_cast<uint32_t>(locations_.size()), string(name),
                        callee, kind, 0, 0});
      locations_.push_back({string(function), string(file), entry->second, 0, 0});
    }
    return entry->second;
  }

  ThreadId thread_ = 0;
  std::string method_;
  ContextId context_ = 0;
  int position_ = 0;
  std::map<std::string, int> ranks_;
  std::map<std::string, ContextId> contexts_;
  std::map<uint64_t, uint64_t> memory_;
  std::map<std::string, SiteId> ids_;
  std::vector<SiteRecord> sites_;
  std::vector<LocationRecord> locations_;
  std::string strings_{'\0'};
};

}  // namespace heddle
