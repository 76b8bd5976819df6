#include "forward/wire/frame.hpp"

#include <kj/encoding.h>
#include <kj/io.h>
#include <unistd.h>

#include <limits>

#include "forward/wire/wire.hpp"

namespace hw {
namespace {

void read_fragment(wire::Fragment::Reader fragment, Frame& frame) {
  const std::uint64_t total = fragment.getTotal();
  const std::uint64_t offset = fragment.getOffset();
  const std::uint64_t size = fragment.getBytes().size();
  frame.is_packed_fragment = frame.version == kPackedVersion;
  const std::size_t limit = frame.is_packed_fragment ? kMaxPackedResultBytes : kMaxEventBytes;
  if (total > limit) {
    fail(Code::corrupt, "an event claims {} bytes, but the limit is {}", total, limit);
  }
  if (frame.is_packed_fragment && frame.is_snapshot) fail(Code::corrupt, "a snapshot has a result");
  if (size == 0 || size % kWordBytes != 0 || offset > total || size > total - offset) {
    fail(Code::corrupt, "a fragment of {} bytes at {} does not fit an event of {}", size, offset,
         total);
  }
  frame.continues_event = offset != 0;
  frame.pieces_to_come = (total - offset - 1) / size;
}

void read_header(wire::Frame::Reader header, Frame& frame) {
  if (header.getVersion() == 0) fail(Code::corrupt, "a frame has no format version");
  const auto run = RunId::from_bytes(view_of(header.getRun()));
  if (!run) fail(Code::corrupt, "a frame's run id is not 16 bytes");
  frame.version = header.getVersion();
  if (frame.version > kPackedVersion) {
    fail(Code::unsupported, "a frame has format version {}, but this release reads only up to {}",
         frame.version, kPackedVersion);
  }
  frame.run = *run;
  frame.sequence = header.getSequence();
  if (frame.sequence == 0 || frame.sequence > std::numeric_limits<std::int64_t>::max()) {
    fail(Code::corrupt, "{} is not a frame's sequence number", frame.sequence);
  }
  frame.is_heartbeat = header.isHeartbeat();
  frame.is_snapshot = header.hasSnapshot() && !frame.is_heartbeat;
  if (frame.is_snapshot) {
    const auto part = header.getSnapshot();
    frame.part = part.getIndex();
    frame.is_last_part = part.getLast();
  }
  if (header.isFragment()) read_fragment(header.getFragment(), frame);
  if (header.isEvents() && !frame.is_snapshot) {
    const auto events = header.getEvents();
    frame.is_end = events.size() == 1 && events[0].isEnd();
  }
}

}  // namespace

RunId RunId::random() {
  RunId run;
  if (getentropy(run.bytes.data(), run.bytes.size()) != 0) {
    fail(Code::io, "the system gave no random bytes for a run id");
  }
  return run;
}

std::optional<RunId> RunId::from_bytes(std::string_view bytes) {
  RunId run;
  if (bytes.size() != run.bytes.size()) return std::nullopt;
  std::copy(bytes.begin(), bytes.end(), run.bytes.begin());
  return run;
}

std::optional<RunId> RunId::from_hex(std::string_view text) {
  const auto decoded = kj::decodeHex(kj::arrayPtr(text.data(), text.size()));
  return decoded.hadErrors ? std::nullopt : from_bytes(view_of(decoded));
}

std::string RunId::hex() const { return kj::encodeHex(data_of(*this)).cStr(); }

FramePtr read_frame(Words words) {
  auto frame = std::make_shared<Frame>();
  frame->words = std::move(words);
  reading("a frame", [&] {
    UntrustedMessage message(frame->words);
    read_header(message.getRoot<wire::Frame>(), *frame);
  });
  return frame;
}

FramePtr read_frame(std::string_view bytes) { return read_frame(copy_to_words("a frame", bytes)); }

FramePtr make_heartbeat(const RunId& run, std::uint64_t next_sequence) {
  NewMessage message(16);
  start_frame(message, run, next_sequence).setHeartbeat();
  return read_frame(serialize(message));
}

UntrustedMessage::UntrustedMessage(const Words& words)
    : FlatArrayMessageReader({reinterpret_cast<const capnp::word*>(words.data()), words.size()},
                             {.traversalLimitInWords = 3 * words.size() + 64, .nestingLimit = 16}) {
  if (getEnd() != reinterpret_cast<const capnp::word*>(words.end())) {
    fail(Code::corrupt, "other bytes follow the end of a message");
  }
}

NewMessage::~NewMessage() {
  if (scratch_ == nullptr || words_ == 0) return;
  const std::size_t used = segments_.empty() ? sizeInWords() : scratch_->size();
  std::fill_n(scratch_->data(), used, 0);
}

kj::ArrayPtr<capnp::word> NewMessage::allocateSegment(unsigned least_words) {
  Words* segment = scratch_;
  if (segment == nullptr || words_ > 0 || segment->size() < least_words) {
    segment = &segments_.emplace_back();
    segment->resize(std::max<std::size_t>(least_words, next_words_), 0);
  }
  words_ += segment->size();
  next_words_ = std::min(words_, kMaxEventBytes / kWordBytes);
  return {reinterpret_cast<capnp::word*>(segment->data()), segment->size()};
}

Words copy_to_words(std::string_view what, std::string_view bytes) {
  if (bytes.empty() || bytes.size() % kWordBytes != 0 || bytes.size() > kMaxFrameBytes) {
    fail(Code::corrupt, "{} has {} bytes, but must have a multiple of 8, under 512 KiB", what,
         bytes.size());
  }
  Words words;
  std::memcpy(words.extend(bytes.size() / kWordBytes), bytes.data(), bytes.size());
  return words;
}

Words serialize(capnp::MessageBuilder& message) {
  Words words;
  words.resize(capnp::computeSerializedSizeInWords(message));
  kj::ArrayOutputStream stream(
      {reinterpret_cast<kj::byte*>(words.data()), words.size() * kWordBytes});
  capnp::writeMessage(stream, message);
  return words;
}

wire::Frame::Builder start_frame(capnp::MessageBuilder& message, const RunId& run,
                                 std::uint64_t sequence, std::uint16_t version) {
  auto frame = message.initRoot<wire::Frame>();
  frame.setVersion(version);
  frame.setRun(data_of(run));
  frame.setSequence(sequence);
  return frame;
}

}  // namespace hw
