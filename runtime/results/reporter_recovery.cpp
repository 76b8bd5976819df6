#include "runtime/results/reporter.hpp"

// How a reporter takes up a run that another began. The journal, not the checkpoint, knows which
// inputs are announced, since it may have gone further.
namespace hw::engine {
namespace {

// The held inputs of a pipeline, as they stand when it is made.
class HeldInputs {
 public:
  HeldInputs(Ancestry& ancestry, const FeedStreams& streams) {
    for (Store& store : ancestry.stores()) {
      if (store.kind != Store::Kind::input) continue;
      list_held_numbers(store,
                        by_partition_[{streams.of(store.stream->index).index, store.partition}]);
    }
  }

  bool contains(const InputId& id) const {
    const auto found = by_partition_.find({id.stream, id.partition});
    return found != by_partition_.end() && found->second.contains_any({id.number, 1});
  }

 private:
  std::map<PartitionId, LiveSet> by_partition_;
};

}  // namespace

void Reporter::end_replay(bool rows_were_lost) {
  if (!replayed_) return;
  const HeldInputs held(ancestry_, streams_);
  if (rows_were_lost) {
    replayed_->for_each_expired([&](const InputId& id) {
      if (held.contains(id)) void_.push_back(id);
    });
    std::sort(void_.begin(), void_.end());
  }
  for (Store& store : ancestry_.stores()) {
    if (store.kind == Store::Kind::input) citations_.partition_of(store);
  }
  // After a change, some may be of tables that the query no longer has.
  for (const InputId& id : replayed_->live) {
    Loader::expect(id.stream < streams_.declared().size());
    LiveSet& announced = announcer_.partition(streams_.declared()[id.stream], id.partition).live;
    announced.add({id.number, 1});
    if (!held.contains(id)) announced.expire({id.number, 1});
  }
  for (const auto& [kind, sent] : replayed_->rejected) {
    Count& count = rejected_[kind];
    count = {std::max(count.total, sent), sent};
  }
  watermark_ = sent_watermark_ = replayed_->watermark;
  has_ended_ = replayed_->has_ended;
  replayed_.reset();
}

bool Reporter::any_is_void(std::span<const InputId> inputs) const {
  return std::any_of(inputs.begin(), inputs.end(), [&](InputId id) {
    id.stream = streams_.of(id.stream).index;
    return std::binary_search(void_.begin(), void_.end(), id);
  });
}

void Reporter::go_on_from(const Reporter& old) {
  streams_ = old.streams_;
  streams_.change_to(planned_);
  rejected_ = old.rejected_;
}

void Reporter::save(Saver& saver) {
  streams_.save(saver);
  if (!void_.empty()) {
    const HeldInputs held(ancestry_, streams_);
    std::erase_if(void_, [&](const InputId& id) { return !held.contains(id); });
  }
  saver(void_.size());
  for (const InputId& id : void_) saver.id(id);
  saver(rejected_.size());
  for (const auto& [kind, count] : rejected_) saver(kind.first, kind.second, count.total);
}

void Reporter::load(Loader& loader) {
  if (loader.version >= 3) streams_.load(loader, planned_);
  const std::size_t streams = streams_.declared().size();
  void_.resize(loader.entries());
  for (InputId& id : void_) id = loader.id(streams).value_or(InputId{});
  for (std::size_t count = loader.entries(); count > 0; --count) {
    const auto stream = static_cast<std::uint32_t>(loader.count(streams - 1));
    loader(rejected_[{stream, loader.reason()}].total);
  }
}

}  // namespace hw::engine
