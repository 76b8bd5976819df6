#include "forward/wire/frame_packer.hpp"

namespace hw {
namespace {

// Frames of this size are built within the processor's cache.
constexpr std::size_t kTargetWords = 15'000;
constexpr std::size_t kEventWords = 9;  // an event, its copy in the list, and their pointers

}  // namespace

FramePacker::FramePacker(const RunId& run, std::uint64_t sequence,
                         std::optional<std::uint32_t> first_part, FrameSink sink)
    : run_(run), sequence_(sequence), part_(first_part), sink_(std::move(sink)) {}

capnp::Orphanage FramePacker::make_room(std::size_t words, std::size_t plain_words) {
  if (words_ + words > kTargetWords || plain_words_ + plain_words > kLargestWholeEvent) seal();
  if (!message_) {
    if (scratch_.empty()) scratch_.resize(256, 0);
    message_.emplace(scratch_);
  }
  words_ += words + kEventWords;
  plain_words_ += plain_words + kEventWords;
  return message_->getOrphanage();
}

wire::Event::Builder FramePacker::add_event(std::size_t words, std::size_t plain_words) {
  auto event = make_room(words, plain_words).newOrphan<wire::Event>();
  return events_.emplace_back(std::move(event)).get();
}

void FramePacker::add_packed(void (wire::Event::Builder::*set)(capnp::Data::Reader),
                             std::string_view bytes, std::size_t plain_words) {
  (add_event(2 + bytes.size() / kWordBytes, plain_words).*set)(data_of(bytes));
  version_ = kPackedVersion;
}

void FramePacker::add_packed_fragments(std::string_view bytes, std::size_t plain_words) {
  const std::size_t count = fewest_fragments(std::max(bytes.size(), plain_words * kWordBytes));
  const Fragments fragments = Fragments::evenly(bytes, count);
  if (fragments.total > kMaxPackedResultBytes) {
    fail(Code::limit, "one result of the feed would take {} bytes, but the limit is 2 GiB",
         fragments.total);
  }
  send_fragments(fragments, kPackedVersion);
}

void FramePacker::seal() {
  if (!events_.empty()) send_events(false);
}

void FramePacker::seal_last_part() {
  make_room(0, 0);
  send_events(true);
}

void FramePacker::send_events(bool is_last_part) {
  auto frame = start(*message_, std::exchange(version_, kPlainVersion));
  if (is_last_part) frame.getSnapshot().setLast(true);
  auto list = frame.initEvents(events_.size());
  for (std::size_t i = 0; i < events_.size(); ++i) list.adoptWithCaveats(i, std::move(events_[i]));
  events_.clear();
  Words words = serialize(*message_);
  message_.reset();
  words_ = plain_words_ = 0;
  // The scratch space grows with the frames, so that a short run of small ones stays cheap.
  if (words.size() > scratch_.size()) {
    scratch_.resize(std::min(2 * words.size(), kTargetWords + kFrameHeaderWords), 0);
  }
  send(std::move(words));
}

void FramePacker::add_fragments(capnp::MessageBuilder& event) {
  const std::size_t total = capnp::computeSerializedSizeInWords(event) * kWordBytes;
  if (total > kMaxEventBytes) {
    fail(Code::limit, "one event of the feed would take {} bytes, but the limit is 256 MiB", total);
  }
  const Words whole = serialize(event);
  send_fragments({view_of(whole)}, kPlainVersion);
}

void FramePacker::send_fragments(const Fragments& fragments, std::uint16_t version) {
  seal();
  for (std::size_t index = 0; index < fragments.count(); ++index) {
    NewMessage message(kFrameHeaderWords);
    fragments.write(index, start(message, version).initFragment());
    send(serialize(message));
  }
}

wire::Frame::Builder FramePacker::start(capnp::MessageBuilder& message, std::uint16_t version) {
  auto frame = start_frame(message, run_, sequence_, version);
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
