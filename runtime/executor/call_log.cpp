#include "runtime/executor/call_log.hpp"

#include "runtime/base/error.hpp"
#include "runtime/columns/column.hpp"

// A call is its kind and its four fields, each in base 128 with the low digits first. The time is
// a zigzag difference from the last, and left out where it means nothing. Kind 0 starts afresh.
namespace hw::engine {
namespace {

void put(std::string& bytes, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  bytes += static_cast<char>(number);
}

void expect(bool holds) {
  if (!holds) fail(Code::corrupt, "the journal's record of calls since the checkpoint is damaged");
}

std::uint64_t take(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    expect(!bytes.empty() && shift < 64);
    const auto byte = static_cast<std::uint8_t>(bytes[0]);
    bytes.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
}

bool has_time(Call::Kind kind) {
  using Kind = Call::Kind;
  return kind == Kind::drift || kind == Kind::mark || kind == Kind::push || kind == Kind::advance;
}

}  // namespace

void CallLog::add(const Call& call) {
  if (bytes_.empty()) {
    put(bytes_, 0);
    last_time_ = 0;
  }
  put(bytes_, static_cast<std::uint64_t>(call.kind));
  put(bytes_, call.table);
  put(bytes_, call.partition);
  put(bytes_, call.count);
  if (!has_time(call.kind)) return;
  const std::uint64_t change = static_cast<std::uint64_t>(call.time) - last_time_;
  put(bytes_, (change << 1) ^ (0 - (change >> 63)));
  last_time_ = call.time;
}

std::deque<Call> CallLog::read(std::string_view bytes) {
  std::deque<Call> calls;
  std::uint64_t time = 0;
  while (!bytes.empty()) {
    const std::uint64_t kind = engine::take(bytes);
    if (kind == 0) {
      time = 0;
      continue;
    }
    expect(kind <= static_cast<std::uint64_t>(Call::Kind::upgrade));
    Call call{static_cast<Call::Kind>(kind), static_cast<std::uint32_t>(engine::take(bytes)),
              static_cast<std::uint32_t>(engine::take(bytes)), engine::take(bytes)};
    if (has_time(call.kind)) {
      const std::uint64_t zigzag = engine::take(bytes);
      time += (zigzag >> 1) ^ (0 - (zigzag & 1));
      call.time = static_cast<Time>(time);
      expect(call.time == kNoTime ? call.kind == Call::Kind::mark : is_plausible(call.time));
    }
    expect(call.kind != Call::Kind::push || (call.count > 0 && call.count <= kBatchRows));
    calls.push_back(call);
  }
  return calls;
}

}  // namespace hw::engine
