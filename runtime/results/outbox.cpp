#include "runtime/results/outbox.hpp"

#include "runtime/base/text.hpp"
#include "runtime/results/packed_row.hpp"

namespace hw::engine {

void Outbox::add(const Stream& view, const Batch& batch, std::uint64_t first_number, Refs refs) {
  if (results_.empty() || !results_.back().has_room(view, batch.rows.size())) {
    results_.emplace_back(view);
  } else {
    result_bytes_ -= results_.back().bytes_held();
    waiting_weight_ -= results_.back().weight();
  }
  results_.back().append(batch, first_number, refs);
  ancestry_.pin(refs);
  count_in(results_.back());
}

void Outbox::count_in(const Results& results) {
  result_bytes_ += results.bytes_held();
  waiting_weight_ += results.weight();
}

void Outbox::add(Rejection rejection) {
  // Twice, for the room that the list keeps in hand.
  rejection_bytes_ += 2 * sizeof(Rejection) + rejection.message.capacity() +
                      rejection.cells.size() + rejection.inputs.capacity() * sizeof(InputId);
  rejections_.push_back(std::move(rejection));
}

void Outbox::drop_pulled() {
  if (!pulled_) return;
  ancestry_.unpin(pulled_->refs);
  result_bytes_ -= pulled_->bytes_held();
  pulled_.reset();
}

const Results* Outbox::pull() {
  drop_pulled();
  if (results_.empty()) return nullptr;
  pulled_ = std::move(results_.front());
  results_.pop_front();
  waiting_weight_ -= pulled_->weight();
  return &*pulled_;
}

std::vector<Rejection> Outbox::pull_rejections() {
  rejection_bytes_ = 0;
  return std::exchange(rejections_, {});
}

void Outbox::save(Saver& saver) const {
  saver(results_.size());
  for (const Results& results : results_) {
    saver(results.view->index);
    saver.array<Time>(results.times);
    saver.array<std::uint64_t>(results.numbers);
    saver.columns(results.columns.views(), results.times.size());
    saver.refs(results.refs);
  }
  saver(rejections_.size());
  for (const Rejection& rejection : rejections_) {
    saver(rejection.reason, rejection.stream->index, rejection.time, rejection.message,
          rejection.lateness, rejection.inputs.size());
    for (const InputId& id : rejection.inputs) saver.id(id);
    saver.id(rejection.moved_by);
    saver(rejection.cells);
  }
}

void Outbox::load(Loader& loader, std::span<const Stream> streams) {
  for (std::size_t count = loader.entries(); count > 0; --count) {
    Results& results = results_.emplace_back(streams[loader.count(streams.size() - 1)]);
    results.times.append(loader.times());
    const std::size_t rows = results.size();
    Loader::expect(rows > 0 && rows <= kBatchRows);
    results.numbers.append(loader.array<std::uint64_t>(rows));
    const std::vector<ColumnView> values = loader.columns(results.columns.types(), rows);
    results.columns.append(values, all_rows(rows));
    loader.refs(rows, results.refs);
    ancestry_.pin(results.refs);
    count_in(results);
  }
  for (std::size_t count = loader.entries(); count > 0; --count) {
    Rejection rejection{loader.reason(), &streams[loader.count(streams.size() - 1)]};
    loader(rejection.time, rejection.message, rejection.lateness);
    rejection.message = repaired_utf8(rejection.message);
    rejection.inputs.resize(loader.entries());
    for (InputId& id : rejection.inputs) id = loader.id(streams.size()).value_or(InputId{});
    rejection.moved_by = loader.id(streams.size());
    if (loader.version > 1) loader(rejection.cells);
    if (!rejection.cells.empty()) {
      Loader::expect(rejection.inputs.size() == 1);
      unpack_row(rejection.cells, streams[rejection.inputs[0].stream]);
    }
    add(std::move(rejection));
  }
}

}  // namespace hw::engine
