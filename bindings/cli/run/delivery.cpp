#include "bindings/cli/run/delivery.hpp"

#include <algorithm>
#include <utility>

namespace hw::cli {

void Delivery::print_results(std::vector<headwater::Stream> views, bool explained) {
  views_ = std::move(views);
  explained_ = explained;
  for (const headwater::Stream view : views_) printer_.expect(view, explained);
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
  while (reader_ && printer_.print_events(*reader_, headwater::Duration(0)) != 0) {
  }
}

void Delivery::print(headwater::Results results) {
  if (std::none_of(views_.begin(), views_.end(),
                   [&](headwater::Stream view) { return view.name() == results.view().name(); })) {
    return;
  }
  if (explained_) {
    printer_.print_why(pipeline_, 0, results.size());
  } else {
    printer_.print(results);
  }
}

void Delivery::flush() {
  rejects_.flush();
  output_.flush();
  buses_.flush();
}

}  // namespace hw::cli
