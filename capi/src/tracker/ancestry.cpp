// Exported ancestry is a run of frames, end to end, whose run id is zero: the streams that it
// uses, its inputs in order, and last one result as an Explainer makes it for several handles.

#include <array>
#include <cstring>
#include <string>
#include <vector>

#include "capi/src/tracker/tracker.hpp"
#include "forward/wire/capnp.hpp"
#include "forward/wire/event_decoder.hpp"
#include "forward/wire/frame_writer.hpp"
#include "runtime/provenance/tracker/announce_nodes.hpp"
#include "runtime/provenance/tracker/explainer.hpp"

using namespace hw;
using namespace hw::capi;

namespace {

constexpr std::string_view kWrapper = ":exported";  // no declared stream can have this name

// Ranges of ids let a few bytes name a great many inputs.
void check_size(std::size_t inputs, std::size_t cells, std::size_t links) {
  if (inputs <= 1 << 22 && cells <= 1 << 24 && links <= 1 << 24) return;
  fail(Code::limit, "ancestry has at most 2^22 inputs, 2^24 cells in them, and 2^24 edges");
}

struct Ancestry : headwater_ancestry {
  std::string frames;
};

std::string write_ancestry(tracker::StreamRegistry& registry,
                           std::span<const tracker::Handle> handles) {
  Stream wrapper{.name = std::string(kWrapper), .kind = StreamKind::output};
  tracker::Explainer explainer(registry, handles, wrapper);
  const std::vector<const Stream*> streams = explainer.ancestor_streams();
  for (const Stream* stream : streams) {
    if (stream->index == wrapper.index) ++wrapper.index;
  }
  const Explanations& result = explainer.explain(/*with_input_cells=*/false);
  std::size_t cells = 0;
  for (const tracker::AncestryNode* input : explainer.inputs()) {
    cells += registry.partition_of(*input).stream->columns.size();
  }
  check_size(explainer.inputs().size(), cells,
             result.parent_steps.items.size() + result.parent_inputs.items.size());

  std::string frames;
  FrameWriter writer(
      {}, [&](const FramePtr& frame) { frames += frame->bytes(); }, 1,
      FrameWriter::Kind::plain_run);
  for (const Stream* stream : streams) {
    // A result here is only a step over there.
    Stream copy = *stream;
    if (copy.kind == StreamKind::output) copy.kind = StreamKind::view;
    writer.on_stream(copy);
  }
  writer.on_stream(wrapper);
  Announcer announcer([&]() -> GraphListener& { return writer; });
  tracker::announce_nodes(explainer.inputs(), registry, announcer);
  writer.on_results(result);
  writer.flush();
  return frames;
}

class AncestryReader {
 public:
  // The result, with its inputs' cells, is borrowed from the reader.
  const Explanations& read(std::string_view bytes, std::size_t handles) {
    for (std::uint64_t sequence = 1; !bytes.empty(); ++sequence) {
      const FramePtr frame = take_frame(bytes);
      if (frame->run != RunId{} || frame->sequence != sequence) refuse("a frame is out of place");
      if (frame->version != kPlainVersion) refuse("a frame is of another version");
      decoder_.open(frame);
      while (const Event* event = decoder_.next()) {
        if (event->kind == Event::Kind::inputs) add_block(event->inputs);
        if (event->kind != Event::Kind::result) continue;
        if (!bytes.empty()) refuse("other bytes follow its end");
        decoder_.read_results(result_, inputs_);
        add_input_cells();
        check_steps(handles);
        return result_;
      }
    }
    refuse("it is cut short");
  }

 private:
  [[noreturn]] static void refuse(std::string_view why) {
    fail(Code::corrupt, "the bytes are not exported ancestry: {}", why);
  }

  // A frame's first few words give its size. They may not be aligned.
  static FramePtr take_frame(std::string_view& bytes) {
    constexpr std::size_t kWord = sizeof(capnp::word);
    std::array<capnp::word, 64> start;
    const std::size_t words = std::min(start.size(), bytes.size() / kWord);
    std::memcpy(static_cast<void*>(start.data()), bytes.data(), words * kWord);
    const std::size_t size = capnp::expectedSizeInWordsFromPrefix({start.data(), words});
    if (size > bytes.size() / kWord) refuse("it is cut short");
    FramePtr frame = read_frame(bytes.substr(0, size * kWord));
    bytes.remove_prefix(size * kWord);
    return frame;
  }

  void add_block(const InputBlockPtr& block) {
    inputs_ += block->ids().count;
    cells_ += block->ids().count * block->table().columns.size();
    check_size(inputs_, cells_, 0);
    blocks_.push_back(block);
  }

  void check_steps(std::size_t handles) const {
    check_size(0, 0, result_.parent_steps.items.size() + result_.parent_inputs.items.size());
    const Stream& wrapper = *result_.view;
    if (wrapper.name != kWrapper) refuse("its result is of another kind");
    const Selection views = steps_of(result_, 0);
    const std::size_t exported = views.empty() ? 0 : result_.parent_steps.of(0).size();
    for (std::size_t step = 0; step < views.size(); ++step) {
      const Stream& view = *decoder_.streams()[views[step]];
      const Selection parents = result_.parent_steps.of(step + 1);
      if ((step < exported ? view.index != wrapper.index : view.kind != StreamKind::view) ||
          (!parents.empty() && parents.front() < exported)) {
        refuse("a step is out of place");
      }
    }
    if (exported == handles) return;
    fail(Code::invalid_argument, "count is {}, but {} handles were exported", handles, exported);
  }

  void add_input_cells() {
    if (inputs_ != result_.inputs.items.size()) refuse("it has inputs that nothing leads to");
    std::size_t position = 0;
    for (const InputBlockPtr& block : blocks_) {
      block->ids().for_each([&](const InputId& id) {
        if (result_.partitions[partition_at(result_, position)] != block->ids().partition ||
            result_.inputs.items[position++] != id.number) {
          refuse("an input is missing");
        }
      });
      auto& tables = result_.input_cells;
      if (tables.empty() || tables.back().stream != &block->table()) {
        tables.push_back({&block->table(), Columns(types_of(block->table()))});
      }
      tables.back().columns.append_ascending(block->cells()->views(),
                                             first_rows(block->ids().count));
    }
  }

  EventDecoder decoder_;
  std::vector<InputBlockPtr> blocks_;
  std::size_t inputs_ = 0;
  std::size_t cells_ = 0;
  ResultBatch result_;
};

}  // namespace

void headwater_ancestry_free(headwater_ancestry* ancestry) {
  delete static_cast<Ancestry*>(ancestry);
}

headwater_error* headwater_tracker_export(headwater_tracker* tracker,
                                          const headwater_handle* handles, size_t count,
                                          headwater_ancestry** ancestry) {
  return guard([&] {
    auto& made = out(ancestry, "ancestry");
    tracker::Tracker& core = tracker_of(tracker);
    core.check_own(array_of(handles, count, "handles"));
    auto* exported = new Ancestry{{}, write_ancestry(core.streams(), {handles, count})};
    exported->bytes = to_c(exported->frames);
    made = exported;
  });
}

headwater_error* headwater_tracker_import(headwater_tracker* tracker, headwater_text bytes,
                                          size_t count, headwater_handle* handles) {
  return guard([&] {
    const std::span made = out_handles(handles, count);
    AncestryReader reader;
    tracker_of(tracker).import(reader.read(bytes_of(bytes, "bytes"), count), made);
  });
}
