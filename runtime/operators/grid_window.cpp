#include <cmath>
#include <map>
#include <numeric>

#include "runtime/operators/window.hpp"
#include "runtime/state/pane.hpp"

namespace hw::engine {
namespace {

constexpr std::size_t kFewestInBlock = 3;

// TUMBLE, HOP and CUMULATE.
class GridWindow final : public Window {
 public:
  explicit GridWindow(const OperatorArgs& args)
      : Window(args),
        grid_(std::get<WindowGrid>(plan_.shape)),
        block_windows_(
            std::llround(std::sqrt(std::max<Duration>(grid_.size() / grid_.slide(), 1)))),
        bundles_(context_.ancestry.add_store(Store::Kind::link, stream(), lower_rank())) {}

  void push(std::size_t, const Batch& batch) override {
    const Time* times = batch.columns[plan_.time.index].cells<Time>();
    pick(batch.columns, plan_.keys, key_columns_);
    for (Selection rest = batch.rows; !rest.empty();) {
      Pane* pane = pane_at(times[rest[0]]);
      std::size_t count = 1;
      if (pane != nullptr) {
        const Time start = pane->start;
        const auto length = static_cast<std::uint64_t>(pane->end - start);
        while (count < rest.size() &&
               static_cast<std::uint64_t>(times[rest[count]] - start) < length) {
          ++count;
        }
        add(*pane, batch, rest.first(count));
      }
      rest = rest.subspan(count);
    }
  }

  void advance() override {
    reached_ = input_watermark(plan_.time);
    while (is_stalled() && !context_.is_congested()) close_next();
    watermark_ = is_stalled() ? next_end_ - 1 : reached_;
  }

  bool is_stalled() const override { return !panes_.empty() && next_end_ <= reached_; }

  bool can_save() const override { return whole_ == nullptr; }

  Time quiet_until() const override {
    if (reached_ == kNoTime || reached_ == kEndOfTime) return reached_;
    return grid_.end(grid_.first_at(reached_));
  }

  std::size_t bytes_held() const override {
    std::size_t bytes = merged_ ? merged_->bytes_held() : 0;
    for (const auto& [start, pane] : panes_) bytes += pane->bytes_held();
    for (const auto& [window, block] : blocks_) bytes += block->bytes_held();
    return bytes;
  }

  std::string_view what_it_holds() const override { return "windows that have not closed"; }

  void list_holds(Buffer<Ref>& into) const override {
    for (const auto& [start, pane] : panes_) {
      if (pane->members) append_refs(into, pane->members->rows());
    }
  }

 private:
  void save_state(Saver& saver) override {
    saver(last_closed_, reached_, panes_.size());
    for (const auto& [start, pane] : panes_) {
      saver(start);
      pane->save(saver);
    }
  }

  void load_state(Loader& loader) override {
    loader(last_closed_);
    Loader::expect(last_closed_ <= grid_.last_at(kEndOfTime / 4));
    reached_ = loader.time();
    for (std::size_t count = loader.entries(); count > 0; --count) {
      const Time start = loader.time();
      Pane* pane = start == kNoTime || start == kEndOfTime ? nullptr : pane_at(start);
      Loader::expect(pane != nullptr && pane->keys.size() == 0 && pane->last_window > last_closed_);
      pane->load(loader);
    }
  }

  // NULL for a time between the windows of a HOP.
  Pane* pane_at(Time time) {
    if (recent_ != nullptr && recent_->start <= time && time < recent_->end) return recent_;
    const auto after = panes_.upper_bound(time);
    if (after != panes_.begin() && time < std::prev(after)->second->end) {
      return recent_ = std::prev(after)->second.get();
    }
    const std::int64_t first = grid_.first_at(time);
    const std::int64_t last = grid_.last_at(time);
    if (first > last) return nullptr;
    std::unique_ptr<Pane> pane = new_pane();
    pane->start = std::max(grid_.start(last), grid_.end(first - 1));
    pane->end = std::min(grid_.start(last + 1), grid_.end(first));
    pane->first_window = first;
    pane->last_window = last;
    if (context_.ancestry.is_kept()) pane->members = context_.ancestry.new_membership();
    recent_ = pane.get();
    panes_.emplace(recent_->start, std::move(pane));
    find_next();
    return recent_;
  }

  std::unique_ptr<Pane> new_pane() {
    if (spares_.empty()) return std::make_unique<Pane>(new_keys(), new_groups());
    std::unique_ptr<Pane> pane = std::move(spares_.back());
    spares_.pop_back();
    return pane;
  }

  void recycle(std::unique_ptr<Pane> pane) {
    if (spares_.size() == 2 || pane->bytes_held() > context_.settings.spare_bytes() / 2) return;
    pane->clear();
    spares_.push_back(std::move(pane));
  }

  void add(Pane& pane, const Batch& batch, Selection rows) {
    pane.keys.intern(key_columns_, rows, ids_);
    pane.groups.resize(pane.keys.size());
    const Time* times =
        plan_.orders_by_row_time ? batch.times : batch.columns[plan_.time.index].cells<Time>();
    pane.groups.add(batch.columns, times, rows, ids_);
    if (!pane.members) return;
    runs_.clear();
    batch.lineage->hold(rows, runs_);
    pane.members->add(runs_, ids_, pane.keys.size());
  }

  void find_next() {
    if (panes_.empty()) return;
    next_ = std::max(panes_.begin()->second->first_window, last_closed_ + 1);
    next_end_ = grid_.end(next_);
  }

  void begin_closing() {
    closing_.clear();
    for (const auto& [start, pane] : panes_) {
      if (pane->first_window > next_) break;
      closing_.push_back(pane.get());
    }
    if (closing_.size() > 1 && grid_.cumulates()) {
      if (!merged_) merged_ = new_pane();
      merge(std::span(closing_).subspan(std::exchange(cumulated_, closing_.size())), *merged_);
    } else if (closing_.size() > 1) {
      merged_ = merge_closing();
    }
    whole_ = merged_ ? merged_.get() : closing_[0];
    emitted_ = 0;
  }

  // False if it had to pause.
  bool emit_groups() {
    const Time start = grid_.start(next_);
    // A clock change can leave a window with no time in it.
    if (start >= next_end_) return true;
    const bool defers_members = whole_->members && whole_->first_window == whole_->last_window &&
                                whole_->members->size() >= kFewestDeferredMembers;
    for (;;) {
      const std::size_t count = std::min(kBatchRows, whole_->keys.size() - emitted_);
      for (Buffer<std::uint32_t>* list : {&closed_.groups, &closed_.keys}) {
        list->resize(count);
        std::iota(list->begin(), list->end(), emitted_);
      }
      closed_.starts.assign(count, start);
      closed_.ends.assign(count, next_end_);
      emit_closed(whole_->keys, whole_->groups, defers_members ? whole_->members.get() : nullptr,
                  closed_.groups);
      emitted_ += count;
      if (emitted_ == whole_->keys.size()) return true;
      if (context_.must_pause()) return false;
    }
  }

  void close_next() {
    if (whole_ == nullptr) begin_closing();
    if (!emit_groups()) return;
    whole_ = nullptr;
    if (merged_ && (!grid_.cumulates() || closing_[0]->last_window == next_)) {
      recycle(std::move(merged_));
      cumulated_ = 0;
    }
    last_closed_ = next_;
    while (!panes_.empty() && panes_.begin()->second->last_window <= last_closed_)
      drop_first_pane();
    find_next();
    while (!blocks_.empty() && (panes_.empty() || blocks_.begin()->first < next_)) {
      recycle(std::move(blocks_.extract(blocks_.begin()).mapped()));
    }
  }

  // Takes whole blocks of panes where it can, so that n overlaps cost about 2√n merges, not n.
  std::unique_ptr<Pane> merge_closing() {
    std::unique_ptr<Pane> merged = new_pane();
    for (std::span<Pane* const> rest = closing_; !rest.empty();) {
      const std::int64_t block = floor_to(rest[0]->last_window, block_windows_);
      std::size_t count = 1;
      while (count < rest.size() && rest[count]->last_window < block + block_windows_) ++count;
      // The first block may have lost panes, and the last may yet gain some.
      if (count >= kFewestInBlock && block >= next_ && count < rest.size()) {
        std::unique_ptr<Pane>& whole = blocks_[block];
        if (!whole) merge(rest.first(count), *(whole = new_pane()));
        Pane* const part = whole.get();
        merge({&part, 1}, *merged);
      } else {
        merge(rest.first(count), *merged);
      }
      rest = rest.subspan(count);
    }
    return merged;
  }

  void merge(std::span<Pane* const> parts, Pane& into) {
    for (const Pane* part : parts) {
      if (all_.size() < part->keys.size()) all_ = all_rows(part->keys.size());
      const Selection groups = Selection(all_).first(part->keys.size());
      into.keys.intern(part->keys.keys(), groups, ids_);
      into.groups.resize(into.keys.size());
      into.groups.merge(part->groups, groups, ids_);
    }
  }

  void drop_first_pane() {
    std::unique_ptr<Pane> pane = std::move(panes_.begin()->second);
    panes_.erase(panes_.begin());
    if (recent_ == pane.get()) recent_ = nullptr;
    Buffer<Ref>& bundles = pane->bundles;
    bundles.resize(std::remove(bundles.begin(), bundles.end(), kNoRef) - bundles.begin());
    context_.ancestry.release(bundles);
    if (pane->members) context_.ancestry.close(std::move(pane->members), store());
    recycle(std::move(pane));
  }

  void add_parents(std::uint32_t group, Buffer<Ref>& parents) override {
    const Views keys = whole_->keys.keys();
    for (Pane* pane : closing_) {
      std::uint32_t in_pane = group;
      if (pane != whole_) {
        pane->keys.find(keys, {&group, 1}, ids_);
        in_pane = ids_[0];
      }
      if (in_pane == KeyTable::kAbsent) continue;
      if (pane->first_window == pane->last_window) {
        parents.append(pane->members->members_of(in_pane));
      } else {
        parents.push_back(bundle_of(*pane, in_pane));
      }
    }
  }

  Ref bundle_of(Pane& pane, std::uint32_t group) {
    pane.bundles.resize(pane.keys.size(), kNoRef);
    Ref& bundle = pane.bundles[group];
    if (bundle == kNoRef) {
      const Refs members = pane.members->members_of(group);
      if (members.size() == 1) return members[0];
      members_.clear();
      members_.items.append(members);
      members_.end_list();
      runs_.clear();
      context_.ancestry.add(bundles_, {}, first_rows(1), members_, runs_);
      bundle = runs_[0].first;
    }
    return bundle;
  }

  const WindowGrid& grid_;
  const std::int64_t block_windows_;  // a block has the panes that end with so many windows
  Store& bundles_;
  std::map<Time, std::unique_ptr<Pane>> panes_;           // by start
  std::map<std::int64_t, std::unique_ptr<Pane>> blocks_;  // merged, by the first of those windows
  std::vector<std::unique_ptr<Pane>> spares_;
  Pane* recent_ = nullptr;

  Time reached_ = kNoTime;  // the time column's watermark
  std::int64_t last_closed_ = kNoTime;
  std::int64_t next_ = 0;  // the first window that has rows and is still open
  Time next_end_ = 0;

  std::vector<Pane*> closing_;  // the panes of the window that is closing
  std::unique_ptr<Pane> merged_;
  std::size_t cumulated_ =
      0;                     // of a CUMULATE: the panes in `merged_`, which the next window extends
  Pane* whole_ = nullptr;    // all their groups: `merged_`, or the only pane
  std::size_t emitted_ = 0;  // of those groups
  std::vector<ColumnView> key_columns_;
  Buffer<std::uint32_t> ids_;
  Buffer<std::uint32_t> all_;
  Buffer<RefRun> runs_;
  Lists<Ref> members_;
};

}  // namespace

template <>
std::unique_ptr<Operator> make_operator<WindowGrid>(const OperatorArgs& args) {
  return std::make_unique<GridWindow>(args);
}

}  // namespace hw::engine
