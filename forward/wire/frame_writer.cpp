#include "forward/wire/frame_writer.hpp"

#include "forward/packing/packed_columns.hpp"
#include "forward/packing/packed_inputs.hpp"
#include "forward/packing/packed_results.hpp"
#include "forward/wire/frame_packer.hpp"
#include "forward/wire/input_encoder.hpp"
#include "forward/wire/result_encoder.hpp"

namespace hw {
namespace {

// The most that an event of several rows or results takes in version 1. Two fill a frame.
constexpr std::size_t kBlockWords = 29'000;

// Hands out ranges of numbers, so many numbers at a time.
class RangeSlicer {
 public:
  explicit RangeSlicer(NumberRanges all) : rest_(all) {
    for (const NumberRange& range : all) left_ += range.count;
  }

  std::uint64_t left() const { return left_; }

  NumberRanges take(std::uint64_t count) {
    left_ -= count;
    if (left_ == 0 && used_ == 0) return rest_;
    taken_.clear();
    while (count > 0) {
      const std::uint64_t some = std::min(count, rest_.front().count - used_);
      taken_.push_back({rest_.front().first + used_, some});
      count -= some;
      used_ += some;
      if (used_ < rest_.front().count) break;
      rest_ = rest_.subspan(1);
      used_ = 0;
    }
    return taken_;
  }

 private:
  NumberRanges rest_;
  std::uint64_t used_ = 0;  // of the first range
  std::uint64_t left_ = 0;
  Buffer<NumberRange> taken_;
};

// How many rows from `first` go in one event. Only a single huge row needs fragments.
std::size_t block_rows(Views columns, std::size_t first, std::size_t left) {
  std::size_t rows = std::min(left, kMaxEventIds);
  while (rows > 1 && InputEncoder::most_words(rows, columns, first, rows) > kBlockWords) rows /= 2;
  return rows;
}

std::optional<std::uint32_t> first_part(FrameWriter::Kind kind) {
  switch (kind) {
    case FrameWriter::Kind::run:
    case FrameWriter::Kind::plain_run:
      break;
    case FrameWriter::Kind::snapshot:
      return 0;
    case FrameWriter::Kind::partial_snapshot:
      return std::uint32_t{1} << 31;
  }
  return std::nullopt;
}

}  // namespace

struct FrameWriter::State {
  void write_plain(const Explanations& results) {
    encoder.open(results);
    for (std::size_t i = 0; i < results.size; ++i) {
      const std::size_t words = sizer.next(0).words;
      if (words > ResultSizer::kMostWords) {
        fail(Code::limit, "{}:{} is beyond the limits of 256 MiB and {} links to ancestors",
             results.view->name, results.numbers[i], kMaxResultLinks);
      }
      // A frame has several segments, and pointers between them take room.
      packer.add(words + words / 2, [&](wire::Event::Builder event) { encoder.write_next(event); });
    }
  }

  void write_packed(std::size_t count, std::size_t plain_words) {
    const bool is_beyond = plain_words > ResultSizer::kMostWords;
    arrays.clear();
    result_packer.pack_next(count, is_beyond, arrays);
    const std::string_view bytes = arrays.finish();
    if (std::max(plain_words, bytes.size() / kWordBytes) <= FramePacker::kLargestWholeEvent) {
      packer.add_packed(&wire::Event::Builder::setPackedResults, bytes, plain_words);
    } else {
      packer.add_packed_fragments(bytes, is_beyond ? 0 : plain_words);
      arrays.clear();
    }
  }

  FramePacker packer;
  bool is_plain;
  ResultSizer sizer;

  ArrayWriter arrays;
  ResultPacker result_packer;

  InputEncoder inputs;
  ResultEncoder encoder;
};

// Cap'n Proto's destructors are declared to throw, which ours may not be.
void FrameWriter::Delete::operator()(State* state) const noexcept { delete state; }

FrameWriter::FrameWriter(const RunId& run, FrameSink sink, std::uint64_t sequence, Kind kind)
    : state_(
          new State{{run, sequence, first_part(kind), std::move(sink)}, kind == Kind::plain_run}) {}

FrameWriter::~FrameWriter() = default;

void FrameWriter::on_stream(const Stream& stream) {
  std::size_t words = 12 + stream.name.size() / 8;
  for (const Field& field : stream.columns) words += 4 + field.name.size() / 8;
  state_->packer.add(words, [&](wire::Event::Builder event) {
    auto to = event.initStream();
    to.setIndex(stream.index);
    to.setName({stream.name.c_str(), stream.name.size()});
    to.setKind(static_cast<wire::Stream::Kind>(stream.kind));
    to.setTimeColumn(stream.time_column);
    auto fields = to.initColumns(stream.columns.size());
    for (unsigned i = 0; i < fields.size(); ++i) {
      const Field& field = stream.columns[i];
      fields[i].setName({field.name.c_str(), field.name.size()});
      fields[i].setType(static_cast<wire::Type>(sent_type(field.type)));
      fields[i].setPrecision(field.digits.precision);
      fields[i].setScale(field.digits.scale);
    }
  });
}

void FrameWriter::on_inputs(const Stream& table, std::uint32_t partition, NumberRanges numbers,
                            Views columns) {
  State& state = *state_;
  RangeSlicer slicer(numbers);
  for (std::size_t first = 0, rows = 0; slicer.left() > 0; first += rows) {
    rows = block_rows(columns, first, slicer.left());
    const NumberRanges some = slicer.take(rows);
    const std::size_t words = InputEncoder::most_words(some.size(), columns, first, rows);
    if (state.is_plain || words > kBlockWords) {
      state.packer.add(state.inputs.prepare({table.index, partition}, some, columns, first),
                       [&](wire::Event::Builder event) { state.inputs.write_inputs(event); });
      continue;
    }
    state.arrays.clear();
    pack_inputs(table, partition, some, columns, first, state.arrays);
    state.packer.add_packed(&wire::Event::Builder::setPackedInputs, state.arrays.finish(), words);
  }
}

void FrameWriter::on_results(const Explanations& results) {
  State& state = *state_;
  state.sizer.open(results);
  if (state.is_plain) return state.write_plain(results);
  state.result_packer.open(results);
  std::size_t count = 0;
  std::size_t words = 0;
  for (std::size_t i = 0; i < results.size; ++i) {
    // A rough size bounds the packed size too. A result that is too large for one goes alone.
    const auto [more, is_large] = state.sizer.next(kBlockWords);
    if (count > 0 && (is_large || words + more > kBlockWords)) {
      state.write_packed(std::exchange(count, 0), std::exchange(words, 0));
    }
    ++count;
    words += more;
    if (is_large) state.write_packed(std::exchange(count, 0), std::exchange(words, 0));
  }
  if (count > 0) state.write_packed(count, words);
}

void FrameWriter::on_expired(const Stream& table, std::uint32_t partition, NumberRanges numbers) {
  State& state = *state_;
  for (RangeSlicer slicer(numbers); slicer.left() > 0;) {
    const NumberRanges some = slicer.take(std::min<std::uint64_t>(slicer.left(), kMaxEventIds));
    if (state.is_plain) {
      state.packer.add(state.inputs.prepare({table.index, partition}, some),
                       [&](wire::Event::Builder event) { state.inputs.write_expired(event); });
      continue;
    }
    state.arrays.clear();
    pack_ids({table.index, partition}, some, state.arrays);
    state.packer.add_packed(&wire::Event::Builder::setPackedExpired, state.arrays.finish(),
                            InputEncoder::most_words(some.size(), {}, 0, 0));
  }
}

void FrameWriter::on_watermark(Time watermark) {
  state_->packer.add(0, [&](wire::Event::Builder event) { event.setWatermark(watermark); });
}

void FrameWriter::on_rejected(const Stream& stream, Reason reason, std::uint64_t count) {
  state_->packer.add(3, [&](wire::Event::Builder event) {
    auto rejected = event.initRejected();
    rejected.setStream(stream.index);
    rejected.setReason(static_cast<wire::Rejected::Reason>(reason));
    rejected.setCount(count);
  });
}

void FrameWriter::on_missing(const Stream& table, std::uint32_t partition, Time from, Time to) {
  state_->packer.add(4, [&](wire::Event::Builder event) {
    auto missing = event.initMissing();
    missing.setStream(table.index);
    missing.setPartition(partition);
    missing.setFrom(from);
    missing.setTo(to);
  });
}

void FrameWriter::on_predecessor(const RunId& run) {
  state_->packer.add(3, [&](wire::Event::Builder event) { event.setPredecessor(data_of(run)); });
}

void FrameWriter::on_changed(std::string_view sql, Time watermark) {
  state_->packer.add(6 + sql.size() / 8, [&](wire::Event::Builder event) {
    auto changed = event.initChanged();
    changed.setSql(data_of(sql));
    changed.setWatermark(watermark);
  });
}

void FrameWriter::on_calls(std::string_view calls) {
  state_->packer.add(2 + calls.size() / 8,
                     [&](wire::Event::Builder event) { event.setCalls(data_of(calls)); });
}

// The end has a frame to itself, so that a reader that lost its place can still take it.
void FrameWriter::on_end() {
  flush();
  state_->packer.add(0, [](wire::Event::Builder event) { event.setEnd(); });
  flush();
}

void FrameWriter::flush() { state_->packer.seal(); }

void FrameWriter::finish_snapshot() { state_->packer.seal_last_part(); }

}  // namespace hw
