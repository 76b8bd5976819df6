
#include <functional>

#include "forward/wire/frame_writer.hpp"
#include "forward/wire/wire.hpp"
#include "runtime/provenance/model/explanation_builder.hpp"
#include "tests/integration/feed/client.hpp"

namespace hw::test {
namespace {

using Fill = std::function<void(wire::Event::Builder)>;

std::string frame_of(const std::function<void(wire::Frame::Builder)>& fill) {
  capnp::MallocMessageBuilder message;
  fill(start_frame(message, {}, 2));
  return std::string(view_of(capnp::messageToFlatArray(message).asBytes()));
}

// A reader that has had frame 1, in which t:1 and t:2 are announced.
Transcript primed() {
  auto reader = Transcript::detached();
  FrameWriter writer({}, [&](const FramePtr& frame) { reader.put(frame->bytes()); });
  const Stream table{0, "t", StreamKind::table, {{"note", Type::text}}};
  writer.on_stream(table);
  writer.on_stream({1, "v", StreamKind::output, {}});
  const NumberRange numbers[] = {{1, 2}};
  const std::uint32_t offsets[] = {0, 1, 2};
  const ColumnView column{Type::text, "ab", offsets};
  writer.on_inputs(table, 0, numbers, {&column, 1});
  writer.flush();
  reader.read_available();
  reader.lines.clear();
  return reader;
}

testing::AssertionResult is_refused(std::string_view words, const std::string& frame,
                                    Code code = Code::corrupt) {
  auto reader = primed();
  return fails_with(code, words, [&] {
    reader.put(frame);
    reader.read_available();
  });
}

testing::AssertionResult is_refused(std::string_view words, const Fill& fill) {
  return is_refused(words, frame_of([&](auto frame) { fill(frame.initEvents(1)[0]); }));
}

void set_ids(wire::Ids::Builder ids, std::uint64_t first, std::uint32_t count,
             std::uint32_t stride = 1) {
  auto range = ids.initRanges(1)[0];
  range.setFirst(first);
  range.setCount(count);
  range.setStride(stride);
}

Fill input(std::uint64_t number, std::string_view text, std::uint32_t end) {
  return [=](wire::Event::Builder event) {
    auto inputs = event.initInputs();
    set_ids(inputs.initIds(), number, 1);
    auto bytes = inputs.initColumns(1)[0].initBytes();
    bytes.setEnds({end});
    bytes.setData(data_of(text));
  };
}

Fill result(
    std::uint64_t first, std::uint32_t count,
    const std::function<void(wire::Result::Builder)>& change = [](auto) {}) {
  return [=](wire::Event::Builder event) {
    auto to = event.initResult();
    to.initRow().setView(1);
    set_ids(to.initInputs(1)[0], first, count);
    change(to);
  };
}

Fill expired(std::uint64_t first, std::uint32_t count, std::uint32_t stride = 1) {
  return [=](wire::Event::Builder event) { set_ids(event.initExpired(), first, count, stride); };
}

TEST(Untrusted, SoundEventsPassAndUnknownOnesAreSkipped) {
  const std::string frame = frame_of([](auto to) {
    auto events = to.initEvents(4);
    input(3, "c", 1)(events[0]);
    capnp::AnyStruct::Builder(events[1]).getDataSection()[0] = 99;
    result(2, 2)(events[2]);
    expired(1, 2, 2)(events[3]);
  });
  auto reader = primed();
  reader.put(std::string_view(" " + frame).substr(1));  // not aligned
  EXPECT_EQ(reader.read_available(),
            (Lines{"input t:3@none 1#99", "result v:0@0 <- t:2 t:3 | t:2@none 1#98 | t:3@none 1#99",
                   "expired t:1@none 1#97", "expired t:3@none 1#99"}));
}

TEST(Untrusted, Headers) {
  const std::string sound = frame_of([](auto) {});
  EXPECT_TRUE(is_refused("0 bytes", std::string()));
  EXPECT_TRUE(is_refused("multiple of 8", sound + "x"));
  EXPECT_TRUE(is_refused("under 512 KiB", std::string(512 << 10, '\0')));
  EXPECT_TRUE(is_refused("follow the end", sound + sound));
  EXPECT_TRUE(is_refused("Cap'n Proto", sound.substr(0, sound.size() - 8)));
  EXPECT_TRUE(is_refused("Cap'n Proto", std::string(64, 'x')));
  EXPECT_TRUE(is_refused("run id", frame_of([](auto frame) { frame.initRun(3); })));
  EXPECT_TRUE(is_refused("sequence", frame_of([](auto frame) { frame.setSequence(0); })));
  EXPECT_TRUE(is_refused("version 3", frame_of([](auto frame) { frame.setVersion(3); }),
                         Code::unsupported));
}

TEST(Untrusted, Fragments) {
  const auto fragment = [](std::uint64_t offset, std::uint64_t total) {
    return frame_of([=](auto frame) {
      auto piece = frame.initFragment();
      piece.setOffset(offset);
      piece.setTotal(total);
      piece.initBytes(16);
    });
  };
  EXPECT_TRUE(is_refused("the limit", fragment(0, kMaxEventBytes + 8)));
  EXPECT_TRUE(is_refused("does not fit", fragment(0, 8)));
  EXPECT_TRUE(is_refused("does not fit", fragment(UINT64_MAX - 7, 64)));
  EXPECT_TRUE(is_refused("does not follow", fragment(16, 64)));
}

TEST(Untrusted, Inputs) {
  EXPECT_TRUE(is_refused("not UTF-8", input(3, "\xc3", 1)));
  EXPECT_TRUE(is_refused("not UTF-8", input(3, "\xc3\xa9", 1)));
  EXPECT_TRUE(is_refused("outside its bytes", input(3, "c", 2)));
  EXPECT_TRUE(is_refused("announced while live", input(2, "c", 1)));
  const auto changed = [](auto change) -> Fill {
    return [=](wire::Event::Builder event) {
      input(3, "c", 1)(event);
      change(event.getInputs());
    };
  };
  EXPECT_TRUE(is_refused("number of cells", changed([](auto to) { set_ids(to.getIds(), 3, 9); })));
  EXPECT_TRUE(
      is_refused("number of cells", changed([](auto to) { to.getColumns()[0].initNulls(2); })));
  EXPECT_TRUE(
      is_refused("another type", changed([](auto to) { to.getColumns()[0].initDoubles(1); })));
  EXPECT_TRUE(is_refused("1 columns", changed([](auto to) { to.initColumns(2); })));
  EXPECT_TRUE(is_refused("not been declared", changed([](auto to) { to.getIds().setStream(7); })));
  EXPECT_TRUE(is_refused("not a table", changed([](auto to) { to.getIds().setStream(1); })));
}

TEST(Untrusted, Streams) {
  const auto stream = [](std::uint32_t index, const char* name, std::int32_t time = -1) -> Fill {
    return [=](wire::Event::Builder event) {
      auto to = event.initStream();
      to.setIndex(index);
      to.setName(name);
      to.setKind(wire::Stream::Kind::TABLE);
      to.setTimeColumn(time);
    };
  };
  EXPECT_TRUE(is_refused("limits", stream(UINT32_MAX, "s")));
  EXPECT_TRUE(is_refused("not UTF-8", stream(2, "\xff")));
  EXPECT_TRUE(is_refused("time column", stream(2, "s", 0)));
  EXPECT_TRUE(is_refused("two ways", stream(0, "s")));
}

TEST(Untrusted, RangesCannotAmplify) {
  EXPECT_TRUE(is_refused("more inputs", expired(1, UINT32_MAX)));
  EXPECT_TRUE(is_refused("more inputs", result(1, UINT32_MAX)));
  EXPECT_TRUE(is_refused("do not ascend", expired(1, 2, 0)));
  EXPECT_TRUE(is_refused("do not ascend", expired(UINT64_MAX, 3)));
  EXPECT_TRUE(is_refused("not live", expired(2, 2)));
}

TEST(Untrusted, PointersCannotAmplify) {
  // A list of half a billion empty events takes no room.
  EXPECT_TRUE(is_refused("Cap'n Proto", frame_of([](auto frame) {
                           capnp::AnyStruct::Builder(std::move(frame))
                               .getPointerSection()[2]
                               .template initAs<capnp::List<capnp::Void>>(500'000'000);
                         })));
}

TEST(Untrusted, Results) {
  EXPECT_TRUE(is_refused("not live", result(2, 2)));
  EXPECT_TRUE(is_refused("0 columns", result(1, 2, [](auto to) { to.getRow().initValues(1); })));
  const auto two_steps = [](std::uint32_t parent_of_second, std::uint64_t input) {
    return result(1, 1, [=](wire::Result::Builder to) {
      auto steps = to.initSteps(2);
      for (auto step : steps) step.setView(1);
      steps[0].setParentSteps({1});
      set_ids(steps[0].initParentInputs(1)[0], input, 1);
      steps[1].setParentSteps({parent_of_second});
    });
  };
  for (const std::uint32_t parent : {0, 1, 2}) {
    EXPECT_TRUE(is_refused("parent step", two_steps(parent, 1)));
  }
  EXPECT_TRUE(is_refused("not among", two_steps(0, 2)));
}

TEST(Untrusted, EventsBeforeABadOneAreGivenAndAGapFollowsIt) {
  auto reader = primed();
  reader.put(frame_of([](auto frame) {
    auto events = frame.initEvents(2);
    events[0].setWatermark(7);
    expired(9, 1)(events[1]);
  }));
  EXPECT_TRUE(fails_with(Code::corrupt, "frame 2", [&] { reader.read_available(); }));
  EXPECT_EQ(reader.read_available(), (Lines{"watermark 7", "gap"}));
}

TEST(Untrusted, PackedEventsNeedVersion2AndTheirStream) {
  EXPECT_TRUE(is_refused("has a packed event",
                         [](wire::Event::Builder event) { event.initPackedExpired(8); }));
  const auto packed_input = [](const Stream& table) {
    std::string bytes;
    FrameWriter writer(
        {}, [&](const FramePtr& frame) { bytes = frame->bytes(); }, 2);
    const NumberRange numbers[] = {{3, 1}};
    writer.on_inputs(table, 0, numbers, {});
    writer.flush();
    return bytes;
  };
  EXPECT_TRUE(is_refused("other columns", packed_input({.index = 0})));
  EXPECT_TRUE(is_refused("not a table", packed_input({.index = 1})));
  EXPECT_TRUE(is_refused("not been declared", packed_input({.index = 2})));
}

class Mutated : public testing::TestWithParam<FrameWriter::Kind> {};
INSTANTIATE_TEST_SUITE_P(Untrusted, Mutated,
                         testing::Values(FrameWriter::Kind::plain_run, FrameWriter::Kind::run));

TEST_P(Mutated, FramesAreReadOrRefused) {
  std::vector<std::string> frames;
  FrameWriter writer(
      {}, [&](const FramePtr& frame) { frames.emplace_back(frame->bytes()); }, 1, GetParam());
  Story story(writer);
  story.chapters(4, 3);
  story.finish();
  const int trials = from_environment("HEADWATER_MUTATIONS", 2000);
  int refusals = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::mt19937 random(trial);
    auto mutated = frames;
    std::string& victim = mutated[random() % frames.size()];
    for (int flips = 1 + trial % 3; flips > 0; --flips) {
      victim[random() % victim.size()] ^= char(trial % 2 == 0 ? 1 << random() % 8 : random());
    }
    auto reader = Transcript::detached();
    auto relay = Transcript::detached();
    for (const std::string& frame : mutated) {
      try {
        reader.put(frame);
        relay.put(frame);
        reader.read_available();
        while (relay.next_frame(0).bytes.size > 0) {
        }
      } catch (const Error& error) {
        ASSERT_TRUE(error.code() == Code::corrupt || error.code() == Code::unsupported)
            << "trial " << trial << ": " << error.what();
        ++refusals;
      }
    }
  }
  EXPECT_GT(refusals, trials / 10);
}

TEST(FrameWriter, RefusesAnEventPastTheLimitAndGoesOn) {
  const Stream wide{0, "v", StreamKind::output, std::vector<Field>(17, {"c", Type::bytes})};
  const std::string cell(kMaxRowBytes, 'x');
  ExplanationBuilder result;
  result.begin(wide, 1, 0, std::vector<Value>(17, {.type = Type::bytes, .bytes = cell}));
  auto reader = Transcript::detached();
  FrameWriter writer(
      {}, [&](const FramePtr& frame) { reader.put(frame->bytes()); }, 1,
      FrameWriter::Kind::plain_run);
  writer.on_stream(wide);
  EXPECT_TRUE(fails_with(Code::limit, "256 MiB", [&] { writer.on_results(result.finish()); }));
  writer.on_end();
  EXPECT_EQ(reader.read_available(), (Lines{"stream v", "end"}));
}

}  // namespace
}  // namespace hw::test
