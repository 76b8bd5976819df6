#include "bindings/cli/run/delivery.hpp"

#include <algorithm>
#include <utility>

namespace hw::cli {

void Delivery::print_results(std::vector<headwater::Stream> views, bool explained) {
  views_ = std::move(views);
  explained_ = explained;
  for (const headwater::Stream view : views_) printer_.expect(view, explained);
}

void Delivery::write_results(const std::vector<FileRoute>& routes, bool explained) {
  for (const FileRoute& route : routes) files_.emplace_back(pipeline_, route, explained);
}

void Delivery::deliver(const Partition* current) {
  if (may_pull_) {
    // If something that was pulled cannot be written, a further pull might tell the journal that
    // it had been.
    may_pull_ = !flushes_each_pull_;
    pull_all(current);
    may_pull_ = true;
  }
  while (reader_ && printer_.print_events(*reader_, headwater::Duration(0)) != 0) {
  }
}

void Delivery::pull_all(const Partition* current) {
  rejects_.pull(pipeline_, current);
  if (flushes_each_pull_) rejects_.flush();
  const bool wants_results = !views_.empty() || !files_.empty() || !buses_.empty();
  while (const auto results = wants_results ? pipeline_.pull() : std::nullopt) {
    for (ResultFile& file : files_) file.add(*results);
    print(*results);
    buses_.send(*results);
    if (flushes_each_pull_) flush();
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
  for (ResultFile& file : files_) file.flush();
  rejects_.flush();
  output_.flush();
  buses_.flush();
}

std::vector<OutputMark> Delivery::sync_files() {
  std::vector<OutputMark> marks;
  const auto sync = [&](auto& file) {
    if (const std::optional<OutputMark> mark = file.sync()) marks.push_back(*mark);
  };
  for (ResultFile& file : files_) sync(file);
  if (rejects_.file() != nullptr) sync(*rejects_.file());
  return marks;
}

}  // namespace hw::cli
