#include "forward/wire/frame_packer.hpp"

namespace hw {
namespace {

// Frames of this size are built within the processor's cache.
constexpr std::size_t kTargetWords = 15'000;
constexpr std::size_t kEventWords = 9;  // an event, its copy in the list, and their pointers
constexpr std::size_t kHeaderWords = 32;
constexpr std::size_t kFragmentBytes = std::size_t{480} << 10;

}  // namespace

FramePacker::FramePacker(const RunId& run, std::uint64_t sequence, bool is_snapshot, FrameSink sink)
    : run_(run), sequence_(sequence), sink_(std::move(sink)) {
  if (is_snapshot) part_ = 0;
}

capnp::Orphanage FramePacker::make_room(std::size_t words) {
  if (words_ + words > kTargetWords) seal();
  if (!message_) {
    if (scratch_.empty()) scratch_.resize(256, 0);
    message_.emplace(scratch_);
  }
  words_ += words + kEventWords;
  return message_->getOrphanage();
}

void FramePacker::seal() {
  if (!events_.empty()) send_events(false);
}

void FramePacker::seal_last_part() {
  make_room(0);
  send_events(true);
}

void FramePacker::send_events(bool is_last_part) {
  auto frame = start(*message_);
  if (is_last_part) frame.getSnapshot().setLast(true);
  auto list = frame.initEvents(events_.size());
  for (std::size_t i = 0; i < events_.size(); ++i) list.adoptWithCaveats(i, std::move(events_[i]));
  events_.clear();
  Words words = serialize(*message_);
  message_.reset();
  words_ = 0;
  // The scratch space grows with the frames, so that a short run of small ones stays cheap.
  if (words.size() > scratch_.size()) {
    scratch_.resize(std::min(2 * words.size(), kTargetWords + kHeaderWords), 0);
  }
  send(std::move(words));
}

void FramePacker::add_fragments(capnp::MessageBuilder& event) {
  const std::size_t total = capnp::computeSerializedSizeInWords(event) * sizeof(capnp::word);
  if (total > kMaxEventBytes) {
    fail(Code::limit, "one event of the feed would take {} bytes, but the limit is 256 MiB", total);
  }
  seal();
  const Words whole = serialize(event);
  const std::string_view bytes(reinterpret_cast<const char*>(whole.data()), total);
  for (std::size_t offset = 0; offset < total; offset += kFragmentBytes) {
    NewMessage message(kHeaderWords);
    auto fragment = start(message).initFragment();
    fragment.setOffset(offset);
    fragment.setTotal(total);
    fragment.setBytes(data_of(bytes.substr(offset, kFragmentBytes)));
    send(serialize(message));
  }
}

wire::Frame::Builder FramePacker::start(capnp::MessageBuilder& message) {
  auto frame = start_frame(message, run_, sequence_);
  if (part_) frame.initSnapshot().setIndex(*part_);
  return frame;
}

void FramePacker::send(Words words) {
  FramePtr frame = read_frame(std::move(words));
  if (part_) {
    ++*part_;
  } else {
    ++sequence_;
  }
  sink_(std::move(frame));
}

}  // namespace hw
