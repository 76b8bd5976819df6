#include "bindings/cli/run/delivery.hpp"

#include <algorithm>
#include <utility>

namespace hw::cli {

void Delivery::print_results(std::vector<headwater::Stream> views, bool explained) {
  views_ = std::move(views);
  explained_ = explained;
  for (const headwater::Stream view : views_) printer_->expect(*view, explained);
}

void Delivery::deliver(const Partition* current) {
  for (const headwater_rejection& rejection : pipeline_.pull_rejections()) {
    rejects_.add(rejection, current);
  }
  if (flushes_each_pull_) rejects_.flush();
  const bool wants_results = !views_.empty() || !buses_.empty();
  while (const auto results = wants_results ? pipeline_.pull() : std::nullopt) {
    print(*results);
    buses_.send(*results);
    if (flushes_each_pull_) flush();
  }
  while (reader_) {
    const headwater::Events events = reader_->next(headwater::Duration(0));
    if (events.empty()) break;
    for (const headwater::Event event : events) printer_->event(*event);
  }
}

void Delivery::print(headwater::Results results) {
  if (std::none_of(views_.begin(), views_.end(),
                   [&](headwater::Stream view) { return view.name() == results.view().name(); })) {
    return;
  }
  values_.resize(results->batch.column_count);
  for (std::size_t row = 0; row < results.size(); ++row) {
    if (explained_) {
      printer_->explanation(*pipeline_.why(row));
      continue;
    }
    for (std::size_t column = 0; column < values_.size(); ++column) {
      values_[column] = *results.at(row, column);
    }
    printer_->row({results.id(row), results->times[row], values_.data()});
  }
}

void Delivery::flush() {
  rejects_.flush();
  output_.flush();
  buses_.flush();
}

}  // namespace hw::cli
