// Random plans: what why-not says became of each candidate, held against the naive model.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/integration/questions/recorded_run.hpp"

namespace headwater::test {
namespace {

std::string line_of(std::string_view finding, std::string_view view,
                    const std::set<std::string>& inputs) {
  std::string line = fmt::format("{} {}:", finding, view);
  for (const std::string& id : inputs) line += " " + id;
  return line;
}

void add_lines(const Findings& findings, bool is_last, Bag& lines) {
  constexpr const char* kNames[] = {"",          "result",   "different", "dropped",
                                    "unmatched", "rejected", "waiting",   "absent"};
  for (const Finding finding : findings) {
    if (!is_last && finding.kind() >= HEADWATER_FINDING_WAITING) continue;
    EXPECT_EQ(finding.count(), finding.rows().size());
    if (finding.rows().empty()) lines.insert(line_of(kNames[finding.kind()], finding.view(), {}));
    for (const ExplanationView row : finding.rows()) {
      std::set<std::string> inputs;
      for (const Row input : row.inputs()) inputs.insert(input.id());
      lines.insert(line_of(kNames[finding.kind()], finding.view(), inputs));
    }
  }
}

// The answer to `k = key` on a view.
class NaiveAnswer {
 public:
  NaiveAnswer(const Model& model, const ModelStream& view, std::int64_t key)
      : model_(model), key_(key) {
    reach(view.name, true);
    for (const ModelStream& stream : model.streams) {
      if (!is_reached(stream.name)) continue;
      for (const auto& [finding, row] : stream.lost) {
        if (is_candidate(stream.name, row) || !stream.passes_key) add_lost(stream, finding, row);
      }
    }
    bool is_carried = add_table(model.lookup);
    for (const ModelTable& table : model.tables) is_carried |= add_table(table);
    for (const ModelRow& row : view.rows) {
      if (row.k == key || !is_carried)
        certain.insert(line_of(row.k == key ? "result" : "different", view.name, row.inputs));
    }
  }

  Bag certain;
  // An operator's rows are told apart by their ancestry, which a union or an UNNEST can give to
  // several. If one of these is used, the others are not reported.
  Bag optional;

 private:
  const ModelStream* find(const std::string& name) const {
    const auto found = std::ranges::find(model_.streams, name, &ModelStream::name);
    return found == model_.streams.end() ? nullptr : &*found;
  }

  void reach(const std::string& name, bool with_term) {
    const ModelStream* stream = find(name);
    if (!routes_.emplace(name, with_term).second || stream == nullptr) return;
    for (const std::string& source : stream->sources)
      reach(source, with_term && stream->passes_key);
  }

  bool is_reached(const std::string& name) const {
    return routes_.contains({name, true}) || routes_.contains({name, false});
  }
  bool is_candidate(const std::string& name, const ModelRow& row) const {
    return row.k == key_ || routes_.contains({name, false});
  }

  void add_lost(const ModelStream& stream, const std::string& finding, const ModelRow& row) {
    const bool has_twin = std::ranges::any_of(stream.sources, [&](const std::string& name) {
      return find(name) != nullptr &&
             std::ranges::count(find(name)->rows, row.inputs, &ModelRow::inputs) > 1;
    });
    (has_twin ? optional : certain).insert(line_of(finding, stream.name, row.inputs));
  }

  // Returns whether the term comes to it.
  bool add_table(const ModelTable& table) {
    if (!is_reached(table.name)) return false;
    bool has_candidate = false;
    for (const ModelRow& row : table.offered) {
      if (!is_candidate(table.name, row)) continue;
      has_candidate = true;
      if (model_.late.contains(*row.inputs.begin()))
        certain.insert(line_of("rejected", table.name, row.inputs));
    }
    if (!has_candidate) certain.insert(line_of("absent", table.name, {}));
    return routes_.contains({table.name, true});
  }

  const Model& model_;
  const std::int64_t key_;
  std::set<std::pair<std::string, bool>> routes_;  // a stream, and whether the term comes to it
};

TEST(RandomQuestions, WhyNotAgreesWithTheModelLiveAndFromARecording) {
  std::set<std::string> kinds;
  for_each_model([&](Model& model) {
    const ModelStream& view =
        model.streams[model.draw(std::ssize(model.tables), std::ssize(model.streams) - 1)];
    const std::int64_t key = model.draw(0, 5);
    const std::string condition =
        fmt::format(fmt::runtime(model.has_text_keys ? "k = '{:02}'" : "k = {}"), key);
    SCOPED_TRACE(view.name + ": " + condition);
    const Options every_row{{"rows", "1000000"}};

    Steps steps(model);
    Bag live;
    Pipeline pipeline(model.sql, {{"keep_results", "false"}});
    pipeline.watch(view.name, condition, every_row);
    steps.open(pipeline);
    for (std::size_t step = 0; step < steps.size(); ++step) {
      steps.perform(pipeline, step);
      if (model.draw(0, 3) == 0) add_lines(pipeline.why_not(), false, live);
    }
    add_lines(pipeline.why_not(), true, live);

    RecordedRun run(model, steps, "1 day");
    run.run_until(steps.size());
    Bag recorded;
    add_lines(run.journal().why_not(view.name, condition, every_row), true, recorded);

    const NaiveAnswer expected(model, view, key);
    for (const Bag* found : {&live, &recorded}) {
      Bag certain;
      std::ranges::set_difference(*found, expected.optional, std::inserter(certain, certain.end()));
      expect_same(certain, expected.certain, found == &live ? "live" : "recorded");
    }
    for (const std::string& line : expected.certain) kinds.insert(line.substr(0, line.find(' ')));
  });
  EXPECT_EQ(kinds.size(), 6U);
}

}  // namespace
}  // namespace headwater::test
