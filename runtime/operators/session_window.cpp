
#include "runtime/operators/window.hpp"
#include "runtime/state/held_rows.hpp"
#include "runtime/state/member_lists.hpp"

namespace hw::engine {
namespace {

// Rows wait until the watermark puts them in order. A row that bridges two bursts has then come
// before either is a session, so sessions only ever grow at their end.
class SessionWindow final : public Window {
 public:
  explicit SessionWindow(const OperatorArgs& args)
      : Window(args),
        gap_(std::get<plan::Session>(plan_.shape).gap),
        waiting_(input_types(), plan_.time.index),
        keys_(new_keys()),
        groups_(new_groups()) {}

  void push(std::size_t, const Batch& batch) override { waiting_.add(batch); }

  void advance() override {
    if (is_paused_ && context_.is_congested()) return;
    reached_ = input_watermark(plan_.time);
    while (waiting_.take(reached_, rows_)) add_in_order();
    waiting_.compact(rows_);
    is_paused_ = !close_until(reached_);
    if (is_paused_) return;
    watermark_ = reached_;
    if (watermark_ == kEndOfTime) waiting_.clear();
    if (watermark_ == kEndOfTime || worth_compacting(closed_rows_, open_rows_, bytes_held())) {
      compact();
    }
  }

  bool is_stalled() const override { return is_paused_; }
  bool can_save() const override { return !is_paused_; }

  Time quiet_until() const override {
    return std::min(shifted(reached_, gap_),
                    endings().empty() ? kEndOfTime : endings().front().end);
  }

  std::size_t bytes_held() const override {
    return waiting_.bytes_held() + members_.bytes_held() + keys_.bytes_held() +
           groups_.bytes_held() + sessions_.bytes_held() + latest_.bytes_held() +
           endings_.bytes_held();
  }

  std::string_view what_it_holds() const override { return "sessions that have not ended"; }

  void list_holds(Buffer<Ref>& into) const override {
    waiting_.list_holds(into);
    if (!context_.ancestry.is_kept()) return;
    for (const Ending& ending : endings()) {
      if (is_current(ending)) members_.list(ending.session, into);
    }
  }

 private:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  // Its number is its group's.
  struct Session {
    Time start;
    Time end;
    std::uint32_t key;
    std::uint32_t rows;
  };

  // When a session ends, unless a later row has moved that.
  struct Ending {
    Time end;
    std::uint32_t session;
  };

  std::span<const Ending> endings() const { return std::span(endings_).subspan(passed_endings_); }

  bool is_current(const Ending& ending) const {
    return sessions_[ending.session].end == ending.end;
  }

  void save_state(Saver& saver) override {
    compact();
    waiting_.save(saver);
    keys_.save(saver);
    members_.save(saver);
    groups_.save(saver);
    for (const Session& session : sessions_) saver(session.start, session.end, session.rows);
  }

  void load_state(Loader& loader) override {
    waiting_.load(loader);
    keys_.load(loader);
    members_.load(loader, keys_.size());
    groups_.load(loader, keys_.size());
    for (std::uint32_t number = 0; number < keys_.size(); ++number) {
      Session session{loader.time(), loader.time(), number};
      loader(session.rows);
      Loader::expect(session.start < session.end && session.end != kEndOfTime);
      sessions_.push_back(session);
      latest_.push_back(number);
      endings_.push_back({session.end, number});
      open_rows_ += session.rows;
    }
  }

  void add_in_order() {
    const Views columns = waiting_.columns();
    const Time* times = columns[plan_.time.index].cells<Time>();
    pick(columns, plan_.keys, key_columns_);
    keys_.intern(key_columns_, rows_, ids_);
    latest_.resize(keys_.size(), kNone);
    for (std::size_t i = 0; i < rows_.size(); ++i) ids_[i] = join_session(ids_[i], times[rows_[i]]);
    if (context_.ancestry.is_kept()) members_.add(waiting_.refs(), rows_, ids_, sessions_.size());
    groups_.resize(sessions_.size());
    groups_.add(columns, times, rows_, ids_);
    open_rows_ += rows_.size();
  }

  std::uint32_t join_session(std::uint32_t key, Time time) {
    std::uint32_t& number = latest_[key];
    if (number == kNone || sessions_[number].end <= time) {
      number = static_cast<std::uint32_t>(sessions_.size());
      sessions_.push_back({time, kNoTime, key, 0});
    }
    Session& session = sessions_[number];
    ++session.rows;
    if (std::exchange(session.end, time + gap_) != time + gap_) {
      endings_.push_back({session.end, number});
    }
    return number;
  }

  // False if it had to pause.
  bool close_until(Time limit) {
    while (!endings().empty() && endings().front().end <= limit) {
      const Ending ending = endings_[passed_endings_++];
      if (is_current(ending)) close(ending.session);
      if (closed_.groups.size() < kBatchRows) continue;
      emit_sessions();
      if (context_.must_pause()) return false;
    }
    if (!closed_.groups.empty()) emit_sessions();
    if (passed_endings_ > endings().size()) {
      endings_.resize(std::ranges::copy(endings(), endings_.begin()).out - endings_.begin());
      passed_endings_ = 0;
    }
    return true;
  }

  void close(std::uint32_t number) {
    const Session& session = sessions_[number];
    closed_.groups.push_back(number);
    closed_.keys.push_back(session.key);
    closed_.starts.push_back(session.start);
    closed_.ends.push_back(session.end);
    open_rows_ -= session.rows;
    closed_rows_ += session.rows;
  }

  void emit_sessions() {
    if (context_.ancestry.is_kept()) {
      emit_with_members();
    } else {
      emit_closed(keys_, groups_);
    }
    closed_.groups.clear();
    closed_.keys.clear();
    closed_.starts.clear();
    closed_.ends.clear();
  }

  void emit_with_members() {
    Ancestry& ancestry = context_.ancestry;
    closing_members_.clear();
    for (const std::uint32_t number : closed_.groups) {
      members_.list(number, closing_members_.items);
      closing_members_.end_list();
    }
    if (closing_members_.items.size() < kFewestDeferredMembers) {
      emit_closed(keys_, groups_);
      ancestry.release(closing_members_.items);
    } else {
      std::unique_ptr<Membership> membership = ancestry.new_membership();
      membership->assign(closing_members_);
      emit_closed(keys_, groups_, membership.get(), first_rows(closed_.groups.size()));
      ancestry.close(std::move(membership), store());
    }
    for (const std::uint32_t number : closed_.groups) members_.drop(number);
    if (closing_members_.bytes_held() > context_.settings.spare_bytes() / 8) closing_members_ = {};
  }

  void add_parents(std::uint32_t group, Buffer<Ref>& parents) override {
    members_.list(group, parents);
  }

  // Moves the open sessions to fresh state, which leaves closed ones and their keys behind.
  void compact() {
    Buffer<std::uint32_t> open;
    for (const Ending& ending : endings()) {
      if (is_current(ending)) open.push_back(ending.session);
    }
    keep(sessions_, open);
    rows_.clear();
    for (const Session& session : sessions_) rows_.push_back(session.key);
    KeyTable keys = new_keys();
    // A key has one open session, so keys and sessions get the same new numbers.
    Buffer<std::uint32_t> numbers;
    keys.intern(keys_.keys(), rows_, numbers);
    Groups groups = new_groups();
    groups.resize(open.size());
    groups.merge(groups_, open, numbers);
    endings_ = {};
    passed_endings_ = 0;
    for (const std::uint32_t number : numbers) {
      sessions_[number].key = number;
      endings_.push_back({sessions_[number].end, number});
    }
    members_.keep(open);
    keys_ = std::move(keys);
    groups_ = std::move(groups);
    latest_ = std::move(numbers);
    closed_rows_ = 0;
  }

  const Duration gap_;
  HeldRows waiting_;
  KeyTable keys_;
  Groups groups_;
  MemberLists members_;
  Lists<Ref> closing_members_;
  Buffer<Session> sessions_;
  Buffer<std::uint32_t> latest_;  // by key: its last session
  Buffer<Ending> endings_;        // in order
  std::size_t passed_endings_ = 0;
  Time reached_ = kNoTime;  // the time column's watermark
  bool is_paused_ = false;
  std::size_t open_rows_ = 0;
  std::size_t closed_rows_ = 0;

  std::vector<ColumnView> key_columns_;
  Buffer<std::uint32_t> rows_;
  Buffer<std::uint32_t> ids_;
};

}  // namespace

template <>
std::unique_ptr<Operator> make_operator<plan::Session>(const OperatorArgs& args) {
  return std::make_unique<SessionWindow>(args);
}

}  // namespace hw::engine
