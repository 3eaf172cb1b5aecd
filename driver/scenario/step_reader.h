// Reads calls by matching them against the patterns that display them, so that whatever a report prints can
// be typed back.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scenario/literals.h"
#include "scenario/scenario.h"

namespace heddle {

class StepReader {
 public:
  struct ReadStep {
    Step step;
    size_t part;  // 0 is the prefix.
    Token place;
  };

  // An object that is used as a, b... before any step has constructed it.
  struct ImpliedObject {
    uint32_t number;
    StepId id;
    std::optional<Step> constructor = {};
  };

  // To go back to, if the statements since then have to wait for one of another thread.
  struct Mark {
    size_t steps;
    size_t variables;
    size_t implied;
  };

  explicit StepReader(const ClassModel& model) : model_(model) {}

  // Adds the steps of one statement: more than one if calls are nested or chained. Throws Mistake.
  void read(Tokens text, size_t part, bool may_imply_objects, const Counters& counters);

  Mark mark() const { return {steps_.size(), variables_.size(), implied_.size()}; }
  void restore(const Mark& mark);

  std::vector<ReadStep>& steps() { return steps_; }
  const std::vector<ImpliedObject>& implied() const { return implied_; }

 private:
  using Holes = std::map<std::string, Tokens>;

  struct Variable {
    std::string name;
    StepId id;
    ResourceId resource;
    size_t part;
  };

  bool read_statement(Tokens text);
  bool read_call(Tokens text, const std::string& result);
  bool read_chain(Tokens text, const std::string& result);
  bool is_needless_declaration(Tokens text) const;
  std::vector<Pattern> patterns_of(const Operation& operation) const;
  bool match_call(uint32_t index, const Pattern& pattern, Tokens text, const std::string& result);
  bool add_step(uint32_t index, Holes& holes, size_t count, const Token& place, const std::string& result);

  bool adopt_implied(const std::string& name, const Step& constructor, const Token& place);
  std::optional<StepId> find_variable(const std::string& name, ResourceId resource);
  std::optional<StepId> default_object();
  std::optional<StepId> parse_reference(ResourceId resource, Tokens text);
  std::optional<Value> parse_value(const Type& type, Tokens text);
  std::optional<Value> parse_built_value(const Type& type, Tokens text);
  std::optional<Value> parse_steps(Tokens text);
  Mistake why_unmatched(Tokens text) const;

  const ClassModel& model_;
  std::vector<ReadStep> steps_;
  std::vector<Variable> variables_;
  std::vector<ImpliedObject> implied_;
  StepId last_id_ = kNoStep;

  // Of the statement that is being read.
  size_t part_ = 0;
  bool may_imply_ = false;
  const Counters* counters_ = nullptr;
  uint32_t tries_ = 0;
  std::optional<Token> unknown_name_;
};

}  // namespace heddle
