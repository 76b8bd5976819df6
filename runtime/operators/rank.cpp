#include "runtime/operators/ordered_operator.hpp"

namespace hw::engine {
namespace {

// Rank breaks ties itself, so that it need not sort the rows that cannot be within its limit.
struct OrderOfTime {
  explicit OrderOfTime(plan::Ordering order) : by_time(std::move(order)) {
    by_time.tie_breaks.clear();
  }

  plan::Ordering by_time;
};

// Numbers the rows of each key. It keeps counts, and holds no row once it has numbered it.
class Rank final : private OrderOfTime, public OrderedOperator {
 public:
  Rank(const OperatorArgs& args, const plan::Rank& plan)
      : OrderOfTime(plan.order),
        OrderedOperator(args, by_time),
        plan_(plan),
        keys_(new_keys()),
        numbers_(std::vector(plan.functions.size(), Type::bigint)) {}

  std::size_t bytes_held() const override {
    return OrderedOperator::bytes_held() + keys_.bytes_held() + counts_.bytes_held();
  }
  std::string_view what_it_holds() const override {
    return "rows that wait to be ranked, and the keys that it has seen";
  }

 private:
  struct Count {
    Time first_time = 0;
    Time last_time = 0;
    std::uint64_t last_peers = 0;  // which of that time's groups of peers its last row was in
    std::array<std::uint64_t, 3> numbers{};  // by plan::Rank::Function
  };

  // A key's best rows so far among those of one time, with the worst of them on top.
  struct Heap {
    std::uint32_t first = 0;
    std::uint32_t size = 0;
    std::uint32_t room = 0;
  };

  void save_state(Saver& saver) override {
    OrderedOperator::save_state(saver);
    keep(counts_, keys_.compact());
    keys_.save(saver);
    for (const Count& count : counts_) {
      saver(count.first_time, count.last_time, count.numbers[0], count.numbers[1],
            count.numbers[2]);
    }
  }

  void load_state(Loader& loader) override {
    OrderedOperator::load_state(loader);
    keys_.load(loader);
    for (std::uint32_t id = 0; id < keys_.size(); ++id) {
      Count count{loader.row_time(), loader.row_time()};
      loader(count.numbers[0], count.numbers[1], count.numbers[2]);
      counts_.push_back(count);
      if (plan_.period) keys_.set_timer(id, count.first_time + *plan_.period);
    }
  }

  void process(Selection rows) override {
    const Time last_time = waiting().due(rows.back());
    if (!plan_.order.tie_breaks.empty()) rows = break_ties(rows);
    keys_.intern(waiting().columns(), rows, ids_);
    counts_.resize(keys_.size(), {});
    std::uint64_t peers = 0;
    for_each_batch(rows.size(), [&](std::size_t first, std::size_t size) {
      numbers_.clear();
      kept_.clear();
      for (std::size_t i = first; i < first + size; ++i) {
        if (plan_.finds_peers && i > 0 && compare(rows[i - 1], rows[i]) != 0) ++peers;
        const Count& count = count_row(ids_[i], waiting().due(rows[i]), peers);
        if (!keep_numbers(count)) {
          retire(rows[i]);
          continue;
        }
        kept_.push_back(rows[i]);
      }
      if (!kept_.empty()) pass_on(kept_, numbers_.views());
    });
    expire(last_time);
  }

  int compare(std::uint32_t a, std::uint32_t b) const {
    return compare_rows(waiting().columns(), plan_.order.tie_breaks, a, b);
  }

  // Puts the rows of each time in order, and may leave out some that are past the limit.
  Selection break_ties(Selection rows) {
    const auto own_time = [times = waiting().times()](std::uint32_t row) { return times[row]; };
    ordered_.clear();
    while (!rows.empty()) {
      std::size_t count = 1;
      while (count < rows.size() && waiting().due(rows[count]) == waiting().due(rows[0])) ++count;
      const std::size_t first = ordered_.size();
      add_candidates(rows.first(count));
      const auto ties = std::span(ordered_).subspan(first);
      // In a window the rows' own times differ, and come before their order of arrival.
      if (!std::ranges::is_sorted(ties, {}, own_time)) std::ranges::stable_sort(ties, {}, own_time);
      sort_rows(waiting().columns(), plan_.order.tie_breaks, ties);
      rows = rows.subspan(count);
    }
    return ordered_;
  }

  // Takes rows of one time. It retires each that enough earlier rows of its key outrank.
  void add_candidates(Selection rows) {
    constexpr std::size_t kFewRows = 16;
    const auto& limit = plan_.limit;
    if (!limit || limit->function == plan::Rank::Function::dense_rank || limit->most < 1 ||
        limit->most >= std::ssize(rows) || rows.size() <= kFewRows) {
      return ordered_.append(rows);
    }
    keys_.intern(waiting().columns(), rows, ids_);
    heaps_.resize(keys_.size(), {});
    for (const std::uint32_t id : ids_) heaps_[id].room += heaps_[id].room < limit->most ? 1 : 0;

    const Views columns = waiting().columns();
    const auto is_before = [&](std::uint32_t a, std::uint32_t b) {
      return compare_rows(columns, plan_.order.tie_breaks, a, b) < 0;
    };
    Buffer<std::uint32_t> best;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      Heap& heap = heaps_[ids_[i]];
      if (heap.size == 0) {
        heap.first = static_cast<std::uint32_t>(best.size());
        best.extend(heap.room);
      }
      std::uint32_t* const top = &best[heap.first];
      if (heap.size == heap.room) {
        if (is_before(*top, rows[i])) {
          retire(rows[i]);
          continue;
        }
        std::pop_heap(top, top + heap.size--, is_before);
      }
      top[heap.size++] = rows[i];
      std::push_heap(top, top + heap.size, is_before);
      ordered_.push_back(rows[i]);
    }
    for (const std::uint32_t id : ids_) heaps_[id] = {};
  }

  const Count& count_row(std::uint32_t id, Time time, std::uint64_t peers) {
    Count& count = counts_[id];
    const bool is_first =
        !keys_.is_open(id) || (plan_.period && time - count.first_time >= *plan_.period);
    if (is_first) {
      count = {time};
      keys_.open(id);
      if (plan_.period) keys_.set_timer(id, time + *plan_.period);
    }
    auto& [row_number, rank, dense_rank] = count.numbers;
    ++row_number;
    if (is_first || time != count.last_time || peers != count.last_peers) {
      rank = row_number;
      ++dense_rank;
    }
    count.last_time = time;
    count.last_peers = peers;
    return count;
  }

  // False for a row that is past the limit.
  bool keep_numbers(const Count& count) {
    const auto number = [&](plan::Rank::Function function) {
      return static_cast<std::int64_t>(count.numbers[static_cast<std::size_t>(function)]);
    };
    if (plan_.limit && number(plan_.limit->function) > plan_.limit->most) return false;
    for (std::size_t i = 0; i < plan_.functions.size(); ++i) {
      *numbers_[i].extend<std::int64_t>(1) = number(plan_.functions[i]);
    }
    return true;
  }

  void expire(Time frontier) override {
    while (const auto timer = keys_.pop_timer(frontier)) {
      const Time end = counts_[timer->id].first_time + *plan_.period;
      end <= frontier ? keys_.close(timer->id) : keys_.set_timer(timer->id, end);
    }
    if (frontier == kEndOfTime) {
      keys_ = new_keys();
      counts_ = {};
      heaps_ = {};
    } else if (keys_.is_worth_compacting()) {
      keep(counts_, keys_.compact());
    }
  }

  const plan::Rank& plan_;
  KeyedTimers keys_;
  Buffer<Count> counts_;  // by key

  Buffer<Heap> heaps_;  // by key; all empty between calls
  Buffer<std::uint32_t> ordered_;
  Buffer<std::uint32_t> ids_;
  Buffer<std::uint32_t> kept_;
  Columns numbers_;
};

}  // namespace

template <>
std::unique_ptr<Operator> make_operator<plan::Rank>(const OperatorArgs& args) {
  return std::make_unique<Rank>(args, std::get<plan::Rank>(args.node.operation));
}

}  // namespace hw::engine
