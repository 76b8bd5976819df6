// A tracker's checkpoint. What is restored can be explained, saved again, and let go.

#include "tests/fuzz/harness/show.hpp"
#include "tests/fuzz/harness/storage.hpp"
#include "tests/fuzz/harness/target.hpp"

namespace hw::fuzz {
namespace {

using namespace headwater;

constexpr Time kNow(std::chrono::seconds(1));

Handle read(Tracker& tracker, std::uint32_t partition, std::optional<std::uint64_t> number = {}) {
  const Source table = tracker.table(
      "t", {{"ts", HEADWATER_TIMESTAMP}, {"k", HEADWATER_TEXT}, {"x", HEADWATER_DOUBLE}}, "ts",
      partition);
  return tracker.input(table, {kNow, "é", Value()}, number);
}

Handle emit(Tracker& tracker, Handles parents) {
  return tracker.emit(tracker.output("o", {}), kNow, {}, parents).handle;
}

}  // namespace

Strings seeds() {
  Tracker device;
  Feed feed;
  Tracker tracker({{"horizon", "10 seconds"}}, &feed);
  const Handle imported = tracker.import_ancestry(device.export_ancestry({read(device, 2)}), 1)[0];
  const Handle input = read(tracker, 0, 5);
  const Handle step = tracker.derive(tracker.view("v", {{"n", HEADWATER_BIGINT}}), kNow, {7},
                                     {tracker.derive({input, read(tracker, 0, 3)}), imported});
  const Handle result = emit(tracker, {step});
  return {std::string(tracker.save({}).bytes()),
          std::string(tracker.save({input, Handle(), step, result}, "positions").bytes())};
}

void run(std::string_view input) {
  Feed feed;
  Tracker tracker({{"horizon", "10 seconds"}}, &feed);
  attempt([&] {
    std::vector<Handle> handles = tracker.restore(sealed_checkpoint(input)).handles;
    handles.push_back(read(tracker, 0));
    show(*tracker.why(emit(tracker, handles)));
    tracker.save(handles);
    handles.clear();
    require(tracker.finish() == 0, "a restore leaves no handle behind");
  });
}

}  // namespace hw::fuzz
