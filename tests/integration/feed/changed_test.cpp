// The `changed` event.

#include "forward/live/follower.hpp"
#include "forward/wire/downgrader.hpp"
#include "forward/wire/frame_writer.hpp"
#include "tests/integration/feed/client.hpp"

namespace hw::test {
namespace {

using Changes = std::vector<std::pair<std::string, Time>>;

// They follow a packed event, so that a short one shares a frame of version 2 with it.
std::vector<FramePtr> frames_of(const Changes& changes) {
  std::vector<FramePtr> frames;
  FrameWriter writer(RunId::random(), [&](FramePtr frame) { frames.push_back(std::move(frame)); });
  const Stream table{0, "t", StreamKind::table, {}};
  const NumberRange row{1, 1};
  writer.on_stream(table);
  writer.on_inputs(table, 0, NumberRanges(&row, 1), {});
  for (const auto& [sql, watermark] : changes) writer.on_changed(sql, watermark);
  writer.flush();
  return frames;
}

Changes changes_in(const std::vector<FramePtr>& frames) {
  auto reader = Transcript::detached();
  for (const FramePtr& frame : frames) reader.put(frame->bytes());
  Changes changes;
  const headwater_event* events = nullptr;
  for (std::size_t count = 1; count > 0;) {
    check(headwater_reader_next(reader.get(), 0, &events, &count));
    for (const headwater_event& event : std::span(events, count)) {
      if (event.kind != HEADWATER_EVENT_CHANGED) continue;
      changes.emplace_back(std::string(event.message.data, event.message.size), event.time);
    }
  }
  return changes;
}

std::vector<FramePtr> in_version_1(const std::vector<FramePtr>& frames) {
  Downgrader downgrader;
  std::vector<FramePtr> plain;
  for (const FramePtr& frame : frames) {
    for (downgrader.put(frame); FramePtr next = downgrader.next();) plain.push_back(next);
  }
  return plain;
}

TEST(Changed, ComesWholeInBothVersions) {
  for (const std::size_t size : {0, 9, 479'950, 479'960, 524'288, 16 << 20}) {
    const Changes changes{{std::string(size, 'x'), kNoTime}, {"SELECT 'é'", -5}};
    const std::vector<FramePtr> frames = frames_of(changes);
    EXPECT_TRUE(changes_in(frames) == changes) << size;
    EXPECT_TRUE(changes_in(in_version_1(frames)) == changes) << size;
  }
}

TEST(Changed, TheLastIsRestatedInSnapshots) {
  for (const std::size_t size : {9, 1 << 20}) {
    const Changes changes{{"first", 1}, {std::string(size, 'x'), 2}};
    const std::vector<FramePtr> frames = frames_of(changes);
    LiveGraph graph;
    for (const FramePtr& frame : frames) graph.apply(frame);
    const auto snapshot = graph.snapshot(frames.back()->run, frames.back()->sequence + 1);
    EXPECT_TRUE(changes_in(snapshot) == Changes{changes.back()}) << size;
  }
}

std::string printed(const std::vector<FramePtr>& frames, std::string_view format) {
  auto reader = Transcript::detached();
  for (const FramePtr& frame : frames) reader.put(frame->bytes());
  std::string text;
  const headwater_sink sink{sizeof sink, reinterpret_cast<std::uintptr_t>(&text),
                            [](std::uintptr_t context, headwater_text piece) -> std::uint8_t {
                              reinterpret_cast<std::string*>(context)->append(piece.data,
                                                                              piece.size);
                              return 1;
                            }};
  headwater_options* options = nullptr;
  headwater_printer* printer = nullptr;
  check(headwater_options_new(&options));
  check(headwater_options_set_text(options, {"format", 6}, {format.data(), format.size()}));
  check(headwater_printer_new(options, &sink, &printer));
  for (headwater_event_kind last = 1; last != 0;) {
    check(headwater_print_events(printer, reader.get(), 0, &last));
  }
  headwater_printer_free(printer);
  headwater_options_free(options);
  return text;
}

TEST(Changed, IsPrinted) {
  const auto frames = frames_of({{"SELECT 1\r\n\nFROM t\n", kSecond}, {"x", kNoTime}});
  const std::string text = printed(frames, "text");
  EXPECT_EQ(text.substr(text.find("changed")),
            "changed   from watermark 1970-01-01T00:00:01Z the query is\n"
            "          SELECT 1\n\n          FROM t\n"
            "changed   from the start the query is\n          x\n");
  const std::string json = printed(frames, "jsonl");
  EXPECT_EQ(json.substr(json.find(R"({"event":"changed")")),
            R"({"event":"changed","time":"1970-01-01T00:00:01Z","sql":"SELECT 1\r\n\nFROM t\n"})"
            "\n"
            R"({"event":"changed","time":null,"sql":"x"})"
            "\n");
}

}  // namespace
}  // namespace hw::test
