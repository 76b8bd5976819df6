#include "runtime/results/reporter.hpp"

// How a reporter takes up a run that another began. The journal, not the checkpoint, knows which
// inputs are announced, since it may have gone further.
namespace hw::engine {
namespace {

std::vector<InputId> held_inputs(Ancestry& ancestry) {
  std::vector<InputId> ids;
  ancestry.for_each_held_input(
      [&](const Segment& segment, std::uint32_t row) { ids.push_back(segment.id(row)); });
  std::sort(ids.begin(), ids.end());
  return ids;
}

}  // namespace

void Reporter::rejoin(bool rows_were_lost) {
  if (!replayed_) return;
  if (rows_were_lost) find_void_inputs();
  const std::vector<InputId>& live = replayed_->live;
  std::vector<bool> is_held(live.size());
  ancestry_.for_each_held_input([&](Segment& segment, std::uint32_t row) {
    const auto found = std::lower_bound(live.begin(), live.end(), segment.id(row));
    if (found == live.end() || *found != segment.id(row)) return;
    segment.at(segment.announced, row) = Segment::kAnnounced;
    is_held[found - live.begin()] = true;
  });
  for (Store& store : ancestry_.stores()) {
    if (store.kind != Store::Kind::input) continue;
    const InputId first{store.stream->index, store.partition, 0};
    for (auto id = std::lower_bound(live.begin(), live.end(), first);
         id != live.end() && id->stream == first.stream && id->partition == first.partition; ++id) {
      if (!is_held[id - live.begin()]) store.expired.push_back(id->number);
    }
  }
  for (const auto& [kind, sent] : replayed_->rejected) {
    Count& count = rejected_[kind];
    count = {std::max(count.total, sent), sent};
  }
  watermark_ = sent_watermark_ = replayed_->watermark;
  has_ended_ = replayed_->has_ended;
  replayed_.reset();
}

void Reporter::find_void_inputs() {
  const std::vector<InputId> held = held_inputs(ancestry_);
  replayed_->for_each_expired([&](const InputId& id) {
    if (std::binary_search(held.begin(), held.end(), id)) void_.push_back(id);
  });
  std::sort(void_.begin(), void_.end());
}

bool Reporter::any_is_void(std::span<const InputId> inputs) const {
  return std::any_of(inputs.begin(), inputs.end(), [&](const InputId& id) {
    return std::binary_search(void_.begin(), void_.end(), id);
  });
}

void Reporter::save(Saver& saver) {
  if (!void_.empty()) {
    const std::vector<InputId> held = held_inputs(ancestry_);
    std::erase_if(void_,
                  [&](auto& id) { return !std::binary_search(held.begin(), held.end(), id); });
  }
  saver(void_.size());
  for (const InputId& id : void_) saver.id(id);
  saver(rejected_.size());
  for (const auto& [kind, count] : rejected_) saver(kind.first, kind.second, count.total);
}

void Reporter::load(Loader& loader) {
  void_.resize(loader.entries());
  for (InputId& id : void_) id = loader.id(streams_.size()).value_or(InputId{});
  for (std::size_t count = loader.entries(); count > 0; --count) {
    const auto stream = static_cast<std::uint32_t>(loader.count(streams_.size() - 1));
    loader(rejected_[{stream, loader.reason()}].total);
  }
}

}  // namespace hw::engine
