#include "forward/wire/frame_writer.hpp"

#include "forward/wire/column_encoder.hpp"
#include "forward/wire/frame_packer.hpp"
#include "forward/wire/result_encoder.hpp"

namespace hw {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{256} << 10;
constexpr std::size_t kIdsWords = 6;

// How many rows from `first` go in one event. Only a single huge row needs fragments.
std::size_t block_rows(std::span<const ColumnView> columns, std::size_t first, std::size_t end) {
  for (std::size_t rows = std::min(end - first, kMaxEventIds);; rows /= 2) {
    std::size_t bytes = rows * 8 * (columns.size() + 1);
    for (const ColumnView& column : columns) {
      if (has_offsets(column.type)) bytes += column.offsets[first + rows] - column.offsets[first];
    }
    if (bytes <= kBlockBytes || rows == 1) return rows;
  }
}

}  // namespace

struct FrameWriter::State {
  // Returns the words that the ranges take.
  std::size_t pack(std::span<const std::uint64_t> numbers) {
    ranges.clear();
    pack_ranges(
        numbers.size(), [&](std::size_t i) { return numbers[i]; }, ranges);
    return kIdsWords + 2 * ranges.size();
  }

  FramePacker packer;
  ResultEncoder results;
  std::vector<IdRange> ranges;
  std::vector<ColumnEncoder> columns;
};

// Cap'n Proto's destructors are declared to throw, which ours may not be.
void FrameWriter::Delete::operator()(State* state) const noexcept { delete state; }

FrameWriter::FrameWriter(const RunId& run, FrameSink sink, std::uint64_t sequence, Kind kind)
    : state_(new State{{run, sequence, kind == Kind::snapshot, std::move(sink)}}) {}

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
      fields[i].setType(static_cast<wire::Type>(field.type));
    }
  });
}

void FrameWriter::on_inputs(const Stream& table, std::uint32_t partition,
                            std::span<const std::uint64_t> numbers,
                            std::span<const ColumnView> columns) {
  State& state = *state_;
  for (std::size_t first = 0, rows = 0; first < numbers.size(); first += rows) {
    rows = block_rows(columns, first, numbers.size());
    std::size_t words = 6 + state.pack(numbers.subspan(first, rows));
    state.columns.clear();
    for (const ColumnView& column : columns) {
      words += state.columns.emplace_back(column.from(first), rows).words();
    }
    state.packer.add(words, [&](wire::Event::Builder event) {
      auto inputs = event.initInputs();
      write_ids(table.index, partition, state.ranges, inputs.initIds());
      auto list = inputs.initColumns(columns.size());
      for (unsigned i = 0; i < list.size(); ++i) state.columns[i].write(list[i]);
    });
  }
}

void FrameWriter::on_result(const Trace& trace) {
  state_->packer.add(state_->results.prepare(trace), [&](wire::Event::Builder event) {
    state_->results.write(trace, event.initResult());
  });
}

void FrameWriter::on_expired(const Stream& table, std::uint32_t partition,
                             std::span<const std::uint64_t> numbers) {
  for (std::size_t first = 0; first < numbers.size(); first += kMaxEventIds) {
    const auto some = numbers.subspan(first, std::min(kMaxEventIds, numbers.size() - first));
    state_->packer.add(state_->pack(some), [&](wire::Event::Builder event) {
      write_ids(table.index, partition, state_->ranges, event.initExpired());
    });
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
