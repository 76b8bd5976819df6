#include "runtime/operators/ordered_operator.hpp"

namespace hw::engine {
namespace {

// Numbers the rows of each key. It keeps counts, and holds no row once it has numbered it.
class Rank final : public OrderedOperator {
 public:
  Rank(const OperatorArgs& args, const plan::Rank& plan)
      : OrderedOperator(args, plan.order),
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
    keys_.intern(waiting().columns(), rows, ids_);
    counts_.resize(keys_.size(), {});
    std::uint64_t peers = 0;
    for_each_batch(rows.size(), [&](std::size_t first, std::size_t size) {
      numbers_.clear();
      kept_.clear();
      for (std::size_t i = first; i < first + size; ++i) {
        if (plan_.finds_peers && !order_.tie_breaks.empty() && !is_peer_of_previous(rows, i))
          ++peers;
        const Count& count = count_row(ids_[i], waiting().due(rows[i]), peers);
        if (!keep_numbers(count)) {
          retire(rows[i]);
          continue;
        }
        kept_.push_back(rows[i]);
      }
      if (!kept_.empty()) pass_on(kept_, numbers_.views());
    });
    expire(waiting().due(rows.back()));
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
    } else if (keys_.is_worth_compacting()) {
      keep(counts_, keys_.compact());
    }
  }

  const plan::Rank& plan_;
  KeyedTimers keys_;
  Buffer<Count> counts_;  // by key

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
