// Exported ancestry, after a word that says how many handles it has. What a tracker accepts, it
// must be able to explain, announce, pass on to another, and let go.

#include "tests/fuzz/harness/show.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace hw::fuzz {
namespace {

using namespace headwater;

constexpr std::size_t kCountBytes = 8;

Time at(int second) { return Time(std::chrono::seconds(second)); }

Source declare_table(Tracker& tracker, std::uint32_t partition) {
  return tracker.table("t",
                       {{"ts", HEADWATER_TIMESTAMP},
                        {"k", HEADWATER_TEXT},
                        {"x", HEADWATER_DOUBLE},
                        {"b", HEADWATER_BOOLEAN}},
                       "ts", partition);
}

Tracker::Result emit(Tracker& tracker, const std::vector<Handle>& parents) {
  return tracker.emit(tracker.output("fuzzed", {}), at(100), {}, parents);
}

std::set<std::string> inputs_of(const Explanation& explanation) {
  show(*explanation);
  std::set<std::string> inputs;
  for (const Row input : explanation.inputs()) inputs.insert(show(input));
  return inputs;
}

}  // namespace

Strings seeds() {
  Tracker tracker;
  const Source table = declare_table(tracker, 1);
  const Source names = tracker.table("names", {{"raw", HEADWATER_BYTEA}}, {});
  const Source view = tracker.view("v", {{"n", HEADWATER_BIGINT}, {"k", HEADWATER_TEXT}});
  Group group;
  for (int row = 0; row < 5; ++row) {
    group.collect(tracker.input(table, {at(row), row == 2 ? Value() : "é", row / 2.0, row > 1}));
  }
  const Handle pane = tracker.seal(group);
  const Handle input = tracker.input(declare_table(tracker, 2), {at(1), "", 1.0, true}, 1 << 20);
  const Handle name = tracker.input(names, {Bytes{"\xff"}});
  const Handle step = tracker.derive(view, at(5), {7, "a"}, {pane, name});
  const Handle later = tracker.derive(view, at(6), {Value(), "b"}, {step, input, pane});
  const Handle result = tracker.emit(tracker.output("o", {}), at(7), {}, {later, step}).handle;

  Strings all;
  for (const std::vector<Handle>& handles : std::vector<std::vector<Handle>>{
           {input}, {pane}, {step}, {result}, {later, Handle(), name}}) {
    std::string count(kCountBytes, 0);
    count[0] = static_cast<char>(handles.size());
    all.push_back(count + tracker.export_ancestry(handles));
  }
  return all;
}

void run(std::string_view input) {
  if (input.size() < kCountBytes) return;
  const std::string_view bytes = input.substr(kCountBytes);
  const std::size_t count = take_byte(input) % 8;
  Feed feed;
  Audience audience(Reader::attach(feed));
  Tracker tracker({{"horizon", "10 seconds"}}, &feed);
  if (take_byte(input) % 2 == 1) tracker.input(declare_table(tracker, 2), {at(1), "", 1.0, true});

  std::vector<Handle> handles;
  if (attempt([&] { handles = tracker.import_ancestry(bytes, count); }) == 0) {
    const auto inputs = inputs_of(tracker.why(emit(tracker, handles).handle));
    const std::vector<Handle> again = tracker.import_ancestry(bytes, count);
    require(inputs_of(tracker.why(emit(tracker, again).handle)) == inputs,
            "ancestry can be imported twice");
    Tracker next;
    const std::vector<Handle> passed = next.import_ancestry(tracker.export_ancestry(again), count);
    require(inputs_of(next.why(emit(next, passed).handle)) == inputs, "ancestry can be passed on");
  }
  handles.clear();
  tracker.advance(at(100));
  require(tracker.finish() == 0, "an import leaves no handle behind");
  require(audience.listen() == 0, "imported ancestry makes a sound feed");
}

}  // namespace hw::fuzz
