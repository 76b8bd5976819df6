// Frames from a bus, one to a part. They are decoded, and also relayed with snapshots added.

#include "forward/wire/wire.hpp"
#include "tests/fuzz/harness/workload.hpp"

namespace hw::fuzz {
namespace {

using headwater::Reader;

std::string bytes_of(capnp::MessageBuilder& message) {
  return std::string(view_of(capnp::messageToFlatArray(message).asBytes()));
}

Reader relay() { return Reader::of_frames({{"snapshot_every", "1us"}}); }

Strings frames_of(Reader& reader) {
  Strings frames;
  while (const auto frame = reader.next_frame({})) {
    frames.emplace_back(headwater::view(frame->bytes));
  }
  return frames;
}

// A writer splits only events that are far too large for a seed.
Strings rare_frames() {
  capnp::MallocMessageBuilder event;
  event.initRoot<wire::Event>().initStream().setName("pieces");
  event.getRoot<wire::Event>().getStream().setKind(wire::Stream::Kind::TABLE);
  const std::string whole = bytes_of(event);
  constexpr std::size_t kPiece = 32;
  Strings frames;
  for (std::size_t offset = 0; offset < whole.size(); offset += kPiece) {
    capnp::MallocMessageBuilder message;
    auto fragment = start_frame(message, {}, frames.size() + 1).initFragment();
    fragment.setOffset(offset);
    fragment.setTotal(whole.size());
    fragment.setBytes(data_of(std::string_view(whole).substr(offset, kPiece)));
    frames.push_back(bytes_of(message));
  }
  capnp::MallocMessageBuilder message;
  auto events = start_frame(message, {}, frames.size() + 1).initEvents(2);
  events[0].initMissing().setTo(1);
  events[1].initPredecessor(sizeof(RunId));
  frames.push_back(bytes_of(message));
  frames.emplace_back(make_heartbeat({}, frames.size() + 2)->bytes());
  return frames;
}

}  // namespace

Strings seeds() {
  const Strings golden = files_in("tests/compat/golden/feed/1/frames");
  Strings all{joined(golden), joined({golden[0]}), joined(rare_frames())};

  Reader relayed = relay();
  for (const std::size_t frame : {0, 1, 2}) relayed.put_frame(golden[frame]);
  const Strings with_snapshots = frames_of(relayed);
  all.push_back(joined({with_snapshots.end() - 2, with_snapshots.end()}));

  for (const std::size_t query : {1, 6, 7, 8}) {
    Workload workload(std::string(kTables) + stateful_queries()[query], "forward");
    Reader reader = Reader::attach(workload.feed());
    workload.push(0, 3);
    workload.finish();
    all.push_back(joined(frames_of(reader)));
  }
  return all;
}

void run(std::string_view input) {
  Audience direct(Reader::of_frames());
  Reader relayed = relay();
  for (const std::string_view frame : parts_of(input)) {
    attempt([&] { direct.reader().put_frame(frame); });
    direct.listen();
    attempt([&] {
      relayed.put_frame(frame);
      frames_of(relayed);
    });
  }
}

}  // namespace hw::fuzz
