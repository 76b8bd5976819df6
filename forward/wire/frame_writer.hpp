#pragma once

#include <memory>

#include "forward/wire/frame.hpp"
#include "runtime/provenance/model/listener.hpp"

namespace hw {

// Encodes a live graph as frames, which go to `sink` as they fill and on flush(). It needs no
// thread or socket and is cheap to make. An event beyond the format's limits throws Code::limit.
class FrameWriter final : public GraphListener {
 public:
  enum class Kind {
    run,
    plain_run,  // all in version 1
    snapshot,
    partial_snapshot,  // its parts are numbered so that no reader can take it for a whole one
  };

  // A run's frames count on from `sequence`. A snapshot's all bear it.
  FrameWriter(const RunId& run, FrameSink sink, std::uint64_t sequence = 1, Kind kind = Kind::run);
  ~FrameWriter() override;

  void on_stream(const Stream& stream) override;
  void on_inputs(const Stream& table, std::uint32_t partition, NumberRanges numbers,
                 Views columns) override;
  void on_results(const Explanations& results) override;
  void on_expired(const Stream& table, std::uint32_t partition, NumberRanges numbers) override;
  void on_watermark(Time watermark) override;
  void on_rejected(const Stream& stream, Reason reason, std::uint64_t count) override;
  void on_end() override;
  void flush() override;

  void on_missing(const Stream& table, std::uint32_t partition, Time from, Time to);
  void on_predecessor(const RunId& run);
  void on_changed(std::string_view sql, Time watermark);
  void on_calls(std::string_view calls);

  // Ends a snapshot, in place of flush().
  void finish_snapshot();

 private:
  struct State;
  struct Delete {
    void operator()(State* state) const noexcept;
  };

  std::unique_ptr<State, Delete> state_;
};

}  // namespace hw
