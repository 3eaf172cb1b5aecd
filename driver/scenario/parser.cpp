#include "scenario/parser.h"

#include <algorithm>
#include <map>

#include "heddle/abi/protocol.h"
#include "scenario/edit.h"
#include "scenario/order.h"
#include "scenario/step_reader.h"
#include "support/error.h"
#include "support/text.h"

namespace heddle {
namespace {

constexpr size_t kMaxScenarioBytes = 1 << 20;
constexpr size_t kMaxScenarioNesting = 32;
constexpr int64_t kMaxScenarioSteps = 10'000;

// `word(inside) body`.
struct Header {
  Tokens inside;
  Tokens body;
};

// A method may have the same name, but no statement follows its call.
std::optional<Header> header_of(std::string_view word, Tokens text) {
  if (text.size() < 2 || text[0] != word || text[1] != "(") return std::nullopt;
  const Tokens inside = until(text.subspan(2), "");
  const Tokens body = text.subspan(inside.size() + 3);
  if (body.empty() || body[0] == ".") return std::nullopt;
  return Header{inside, body};
}

class ScenarioParser {
 public:
  ScenarioParser(const ClassModel& model, Tokens tokens) : model_(model), tokens_(tokens), reader_(model) {}

  ParsedScenario parse(const std::optional<Step>& constructor) {
    check_brackets(tokens_, kMaxScenarioNesting);
    const std::vector<Tokens> parts = split_parts();
    for (const Tokens statement : split_at(parts.front(), ";")) read_statement(statement, 0, true);
    read_threads(parts);
    for (const Tokens statement : split_at(suffix_, ";")) read_statement(statement, parts.size(), true);
    resolve_waits(parts.size());
    assemble(parts, constructor);
    std::optional<Flaw> flaw = flaw_of(model_, parsed_.scenario);
    if (!flaw) flaw = misuse_in(model_, parsed_.scenario);
    if (flaw) throw Mistake{places_[flaw->step], flaw->reason};
    parsed_.scenario = renumbered(model_, std::move(parsed_.scenario));
    return std::move(parsed_);
  }

 private:
  struct Wait {
    size_t step;  // Index into the reader's.
    Token label;
  };

  std::vector<Tokens> split_parts() {
    std::vector<Tokens> parts = split_at(tokens_, "|");
    const Tokens last = parts.back();
    parsed_.has_suffix = parts.size() > 1 && !last.empty() && last[0] == "finally";
    if (parsed_.has_suffix) {
      suffix_ = last.subspan(last.size() > 1 && last[1] == ":" ? 2 : 1);
      parts.pop_back();
    }
    const Token start = tokens_.empty() ? Token() : tokens_.front();
    if (parts.size() < 2)
      throw Mistake{
          start,
          "a test needs a prefix, which may be empty, and then each thread: 'put(1) | get() | put(2)'"};
    if (parts.size() > kMaxThreads)
      throw Mistake{start, concat("a test has at most ", kMaxThreads - 1, " threads")};
    return parts;
  }

  // A statement may use what a later thread makes, so one that cannot be read is put off. Only when all are
  // does a name stand for an object that nothing constructs.
  void read_threads(const std::vector<Tokens>& parts) {
    std::vector<std::vector<Tokens>> statements;
    for (const Tokens part : parts) statements.push_back(split_at(part, ";"));
    std::vector<size_t> done(parts.size());
    std::optional<Mistake> first;
    const auto advance = [&](size_t part, bool may_imply) {
      if (done[part] == statements[part].size()) return false;
      const StepReader::Mark mark = reader_.mark();
      const std::pair sizes(waits_.size(), labels_.size());
      try {
        read_statement(statements[part][done[part]], part, may_imply);
      } catch (const Mistake& mistake) {
        reader_.restore(mark);
        waits_.resize(sizes.first);
        labels_.resize(sizes.second);
        if (!first) first = mistake;
        return false;
      }
      ++done[part];
      return true;
    };
    for (bool is_stuck = false;;) {
      first.reset();
      bool moved = false;
      for (size_t part = 1; part < parts.size(); ++part) {
        while (advance(part, is_stuck && !moved)) moved = true;
      }
      if (!first) return;
      if (is_stuck && !moved) throw Mistake(*first);
      is_stuck = !moved;
    }
  }

  void read_statement(Tokens text, size_t part, bool may_imply) {
    if (text.empty()) return;
    if (++statements_ > 10 * kMaxScenarioSteps || std::ssize(reader_.steps()) >= kMaxScenarioSteps)
      throw Mistake{text[0], concat("a test makes at most ", with_commas(kMaxScenarioSteps), " calls")};
    const size_t first = reader_.steps().size();
    if (text.size() > 2 && text[0].is_word() && text[1] == ":") {
      read_statement(text.subspan(2), part, may_imply);
      if (reader_.steps().size() > first) labels_.push_back({reader_.steps().size() - 1, text[0]});
    } else if (const std::optional<Header> after = header_of("after", text)) {
      read_statement(after->body, part, may_imply);
      for (const Tokens label : split_at(after->inside, ",")) {
        if (label.size() != 1)
          throw Mistake{text[0], "after(...) takes labels, as in 'put: put(1) | after(put) get()'"};
        if (reader_.steps().size() > first) waits_.push_back({first, label[0]});
      }
    } else if (const std::optional<Header> loop = header_of("for", text)) {
      read_loop(*loop, range_of(*loop, text[0]), part, may_imply);
    } else if (const std::optional<Header> repeat = header_of("repeat", text)) {
      const std::optional<int64_t> rounds = evaluate(repeat->inside, counters_);
      if (!rounds) throw Mistake{text[0], "repeat(...) takes a number"};
      read_loop(*repeat, {"", 0, *rounds}, part, may_imply);
    } else {
      reader_.read(text, part, may_imply, counters_);
    }
  }

  struct Range {
    std::string counter;
    int64_t first;
    int64_t end;
  };

  Range range_of(const Header& loop, const Token& place) const {
    const std::vector<Tokens> clauses = split_at(loop.inside, ";");
    const size_t sign = until(clauses[0], "=").size();
    if (clauses.size() == 3 && sign > 0 && sign < clauses[0].size() && clauses[1].size() > 2) {
      const std::string& counter = clauses[0][sign - 1].text;
      const bool includes_end = clauses[1][2] == "=";
      const std::optional<int64_t> first = evaluate(clauses[0].subspan(sign + 1), counters_);
      const std::optional<int64_t> end = evaluate(clauses[1].subspan(includes_end ? 3 : 2), counters_);
      const std::string step = written(clauses[2]);
      if (first && end && *end < INT64_MAX && clauses[1][0] == counter && clauses[1][1] == "<" &&
          (step == "++" + counter || step == counter + "++"))
        return {counter, *first, *end + (includes_end ? 1 : 0)};
    }
    throw Mistake{place, "write a loop like for (int i = 0; i < 3; ++i)"};
  }

  void read_loop(const Header& loop, const Range& range, size_t part, bool may_imply) {
    const bool has_braces = loop.body[0] == "{";
    const Tokens body = has_braces ? until(loop.body.subspan(1), "") : loop.body;
    if (until(body, ";").empty()) throw Mistake{loop.body[0], "the loop makes no call"};
    const Counters outer = counters_;
    for (int64_t round = range.first; round < range.end; ++round) {
      counters_[range.counter] = round;
      for (const Tokens statement : split_at(body, ";")) read_statement(statement, part, may_imply);
    }
    counters_ = outer;
    if (has_braces) read_statement(loop.body.subspan(body.size() + 2), part, may_imply);
  }

  void resolve_waits(size_t suffix) {
    std::vector<StepReader::ReadStep>& steps = reader_.steps();
    std::map<std::string, size_t> labelled;
    std::vector<std::string> names;
    for (const auto& [step, label] : labels_) {
      if (!labelled.try_emplace(label.text, step).second)
        throw Mistake{label, concat(label.text, " labels two steps")};
      names.push_back(label.text);
    }
    for (const auto& [step, label] : waits_) {
      if (!labelled.contains(label.text)) {
        throw Mistake{
            label, concat("no step has the label ", printable(label.text),
                          names.empty() ? "" : concat(". Did you mean ", nearest(label.text, names), "?"))};
      }
      const StepReader::ReadStep& awaited = steps[labelled[label.text]];
      const size_t part = steps[step].part;
      const bool is_certain =
          awaited.part == part ? labelled[label.text] < step : awaited.part == 0 || part == suffix;
      if (!is_certain) steps[step].step.after.push_back(awaited.step.id);
    }
  }

  void assemble(const std::vector<Tokens>& parts, const std::optional<Step>& constructor) {
    Scenario& scenario = parsed_.scenario;
    std::vector<StepReader::ImpliedObject> implied = reader_.implied();
    std::ranges::sort(implied, {}, &StepReader::ImpliedObject::number);
    for (const StepReader::ImpliedObject& object : implied) {
      if (const std::optional<Step>& step = object.constructor ? object.constructor : constructor)
        scenario.prefix.emplace_back(*step).id = object.id;
    }
    scenario.threads.resize(parts.size() - 1);
    for (auto& [step, part, place] : reader_.steps()) {
      places_[step.id] = place;
      (part == 0              ? scenario.prefix
       : part == parts.size() ? scenario.suffix
                              : scenario.threads[part - 1])
          .push_back(std::move(step));
    }
    for (size_t thread = 1; thread < parts.size(); ++thread) {
      if (scenario.threads[thread - 1].empty())
        throw Mistake{tokens_[parts[thread].data() - tokens_.data() - 1],
                      concat("thread ", thread, " makes no call")};
    }
  }

  const ClassModel& model_;
  Tokens tokens_;
  Tokens suffix_;
  StepReader reader_;
  Counters counters_;
  int64_t statements_ = 0;
  std::vector<Wait> waits_;
  std::vector<Wait> labels_;
  std::map<StepId, Token> places_;
  ParsedScenario parsed_;
};

}  // namespace

ParsedScenario parse_scenario(const ClassModel& model, std::string_view text,
                              const std::optional<Step>& constructor, const std::string& origin) {
  if (text.size() > kMaxScenarioBytes) throw Error(origin + ": a test may have at most 1 MB of text");
  const std::vector<Token> tokens = tokens_of(text);
  try {
    return ScenarioParser(model, tokens).parse(constructor);
  } catch (const Mistake& mistake) {
    throw Error(concat(origin, ':', mistake.place.line, ':', mistake.place.column, ": ", mistake.message));
  }
}

}  // namespace heddle
