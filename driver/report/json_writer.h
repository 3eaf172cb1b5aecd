// LLVM's JSON stream, for text that may not be UTF-8.
#pragma once

#include <llvm/Support/JSON.h>

#include <string>
#include <vector>

#include "support/text.h"

namespace heddle {

class JsonWriter : public llvm::json::OStream {
 public:
  using OStream::OStream;

  template <class Value>
  void put(const Value& item) {
    if constexpr (std::is_floating_point_v<Value>) {
      rawValue(fixed(item, 6));
    } else if constexpr (std::is_arithmetic_v<Value>) {
      value(item);
    } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
      const llvm::StringRef text = std::string_view(item);
      llvm::json::isUTF8(text) ? value(text) : value(llvm::json::fixUTF8(text));
    } else {
      array([&] {
        for (const auto& element : item) put(element);
      });
    }
  }

  void member(std::string_view name, const auto& item) {
    attributeBegin(name);
    put(item);
    attributeEnd();
  }

  void optional_member(std::string_view name, const auto& item) {
    if (!item.empty()) member(name, item);
  }

  // An array with an object for each item. Without a name it is an element of the enclosing array.
  void objects(std::string_view name, const auto& items, auto write_members) {
    const auto write_all = [&] {
      for (const auto& item : items) object([&] { write_members(item); });
    };
    name.empty() ? array(write_all) : attributeArray(name, write_all);
  }
};

// One object.
inline std::string json_document(llvm::function_ref<void(JsonWriter&)> write_members, unsigned indent = 2) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  JsonWriter out(stream, indent);
  out.object([&] { write_members(out); });
  return text + "\n";
}

}  // namespace heddle
