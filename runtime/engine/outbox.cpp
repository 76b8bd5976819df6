#include "runtime/engine/outbox.hpp"

#include <numeric>

namespace hw {
namespace {

constexpr std::size_t kFullBytes = std::size_t{1} << 20;

}  // namespace

std::size_t Results::bytes_held() const {
  return sizeof(Results) + columns.bytes_held() + times.bytes_held() + numbers.bytes_held() +
         pinned.bytes_held();
}

void Outbox::add(const Stream& view, const Batch& batch, std::uint64_t first_number, Refs refs) {
  if (results_.empty() || results_.back().view != &view ||
      results_.back().times.size() + batch.rows.size() > kBatchRows ||
      results_.back().bytes_held() >= kFullBytes) {
    results_.emplace_back(view);
  } else {
    result_bytes_ -= results_.back().bytes_held();
  }
  Results& results = results_.back();
  results.columns.append_ascending(batch.columns, batch.rows);
  append(results.times, batch.times, batch.rows);
  std::uint64_t* numbers = results.numbers.extend(batch.rows.size());
  std::iota(numbers, numbers + batch.rows.size(), first_number);
  results.pinned.append(refs);
  ancestry_.pin(refs);
  result_bytes_ += results.bytes_held();
}

void Outbox::add(Rejection rejection) {
  // Twice, for the room that the list keeps in hand.
  rejection_bytes_ += 2 * sizeof(Rejection) + rejection.message.capacity() +
                      rejection.inputs.capacity() * sizeof(InputId);
  rejections_.push_back(std::move(rejection));
}

void Outbox::drop_pulled() {
  if (!pulled_) return;
  ancestry_.unpin(pulled_->pinned);
  result_bytes_ -= pulled_->bytes_held();
  pulled_.reset();
}

const Results* Outbox::pull() {
  drop_pulled();
  if (results_.empty()) return nullptr;
  pulled_ = std::move(results_.front());
  results_.pop_front();
  return &*pulled_;
}

std::vector<Rejection> Outbox::pull_rejections() {
  rejection_bytes_ = 0;
  return std::exchange(rejections_, {});
}

}  // namespace hw
