#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "runtime/state/accumulator.hpp"

// Each fold is the state of one group: it takes a cell, takes a later fold, and gives its value.
// None ever subtracts, so a cell cannot affect a window that it is not in. Their integers wrap
// rather than overflow, as a forged checkpoint may start them anywhere.
namespace hw::engine {
namespace {

using Kind = plan::Aggregate::Kind;

Value real_value(double real) { return {.type = Type::real, .real = real}; }

template <class Cell>
Value value_of(const Cell& cell, Type type) {
  if constexpr (std::is_same_v<Cell, std::string>) {
    return {.type = type, .bytes = cell};
  } else if constexpr (std::is_same_v<Cell, double>) {
    return real_value(cell);
  } else {
    return {type, cell};
  }
}

// What a fold keeps of a cell.
template <class Cell>
using Kept = std::conditional_t<std::is_same_v<Cell, std::string_view>, std::string, Cell>;

void add_to(double& total, double more) { total += more; }
template <class Integer>
void add_to(Integer& total, Integer more) {
  __builtin_add_overflow(total, more, &total);
}

struct NoCell {};

struct Count {
  using Cell = NoCell;
  std::uint64_t count = 0;

  void transfer(auto& archive) { archive(count); }
  void add(NoCell, Time, Kind) { ++count; }
  void merge(const Count& later, Kind) { count += later.count; }
  std::optional<Value> value(Kind, Type) const {
    return Value{Type::bigint, static_cast<std::int64_t>(count)};
  }
};

// Its total wraps and counts the wraps, so that only a sum that ends out of range fails, in
// whatever order the rows came.
struct IntegerSum {
  using Cell = std::int64_t;
  std::int64_t total = 0;
  std::uint32_t wraps = 0;
  bool any = false;

  void transfer(auto& archive) { archive(total, wraps, any); }
  void add(Cell cell, Time, Kind) {
    if (__builtin_add_overflow(total, cell, &total)) [[unlikely]] {
      wraps += cell < 0 ? -1 : 1;
    }
    any = true;
  }
  void merge(const IntegerSum& later, Kind kind) {
    if (later.any) add(later.total, 0, kind);
    wraps += later.wraps;
  }
  std::optional<Value> value(Kind, Type) const {
    if (wraps != 0) return std::nullopt;
    return any ? Value{Type::bigint, total} : Value{};
  }
};

// avg, and the sum of doubles.
template <class Number>
struct Mean {
  using Cell = Number;
  __extension__ using Total = std::conditional_t<std::is_same_v<Number, double>, double, __int128>;
  Total total = 0;
  std::uint64_t count = 0;

  void transfer(auto& archive) {
    auto words = std::bit_cast<std::array<std::int64_t, sizeof total / sizeof count>>(total);
    for (std::int64_t& word : words) archive(word);
    total = std::bit_cast<Total>(words);
    archive(count);
  }
  void add(Cell cell, Time, Kind) {
    add_to(total, Total{cell});
    ++count;
  }
  void merge(const Mean& later, Kind) {
    add_to(total, later.total);
    count += later.count;
  }
  std::optional<Value> value(Kind kind, Type) const {
    if (count == 0) return Value{};
    return real_value(static_cast<double>(total) / (kind == Kind::avg ? count : 1));
  }
};

// Welford's method, which stays accurate for large values that differ little.
template <class Number>
struct Spread {
  using Cell = Number;
  double count = 0;
  double mean = 0;
  double squares = 0;

  void transfer(auto& archive) { archive(count, mean, squares); }
  void add(Cell cell, Time, Kind kind) {
    const auto number = static_cast<double>(cell);
    merge({1, number, std::isfinite(number) ? 0 : std::numeric_limits<double>::quiet_NaN()}, kind);
  }
  void merge(const Spread& later, Kind) {
    if (count == 0) {
      *this = later;
    } else if (later.count > 0) {
      const double distance = later.mean - mean;
      const double share = later.count / (count + later.count);
      squares += later.squares + distance * distance * count * share;
      mean += distance * share;
      count += later.count;
    }
  }
  std::optional<Value> value(Kind kind, Type) const {
    const double degrees = count - (kind == Kind::stddev_samp || kind == Kind::var_samp ? 1 : 0);
    if (degrees <= 0) return Value{};
    const bool is_variance = kind == Kind::var_samp || kind == Kind::var_pop;
    return real_value(is_variance ? squares / degrees : std::sqrt(squares / degrees));
  }
};

// min, max, first and last.
template <class Chosen>
struct Choice {
  using Cell = Chosen;
  Kept<Cell> best{};
  Time time = kNoTime;

  void transfer(auto& archive) { archive(best, time); }
  void add(Cell cell, Time at, Kind kind) {
    const bool wins = time == kNoTime      ? true
                      : kind == Kind::min  ? sql_less(cell, Cell(best))
                      : kind == Kind::max  ? sql_less(Cell(best), cell)
                      : kind == Kind::last ? at >= time
                                           : at < time;
    if (!wins) return;
    best = cell;
    time = at;
  }
  void merge(const Choice& later, Kind kind) {
    if (later.time != kNoTime) add(later.best, later.time, kind);
  }
  std::optional<Value> value(Kind, Type type) const {
    return time == kNoTime ? Value{} : value_of(best, type);
  }
};

template <class Fold>
class Folding final : public Accumulator {
  using Cell = typename Fold::Cell;
  static constexpr bool kKeepsText = std::is_same_v<Cell, std::string_view>;

 public:
  Folding(Kind kind, Type argument) : kind_(kind), argument_(argument) {}

  void resize(std::size_t groups) override { folds_.resize(groups, Fold{}); }

  void clear() override {
    folds_.clear();
    text_bytes_ = 0;
  }

  std::size_t bytes_held() const override {
    if constexpr (kKeepsText) {
      return sizeof(*this) + folds_.capacity() * sizeof(Fold) + text_bytes_;
    } else {
      return sizeof(*this) + folds_.bytes_held();
    }
  }

  void add(Views arguments, const Time* times, Selection rows, Selection groups) override {
    const ColumnView column = arguments.empty() ? ColumnView() : arguments[0];
    const Kind kind = kind_;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::uint32_t row = rows[i];
      if (column.is_null(row)) continue;
      Cell cell{};
      if constexpr (!std::is_same_v<Cell, NoCell>) cell = column.at<Cell>(row);
      change(groups[i], [&](Fold& fold) { fold.add(cell, times[row], kind); });
    }
  }

  void merge(const Accumulator& later, Selection from, Selection to) override {
    const auto& theirs = static_cast<const Folding&>(later).folds_;
    for (std::size_t i = 0; i < from.size(); ++i) {
      change(to[i], [&](Fold& fold) { fold.merge(theirs[from[i]], kind_); });
    }
  }

  void finish(Selection groups, Column& into, Failures& failures) override {
    for (std::uint32_t i = 0; i < groups.size(); ++i) {
      const std::optional<Value> value = folds_[groups[i]].value(kind_, into.type());
      if (!value) failures.push_back({i, "sum is out of range for BIGINT"});
      into.append(value.value_or(Value{}));
    }
  }

  void save(Saver& saver) override {
    for (Fold& fold : folds_) fold.transfer(saver);
  }

  void load(Loader& loader, std::size_t groups) override {
    for (std::uint32_t group = 0; group < groups; ++group) {
      change(group, [&](Fold& fold) { fold.transfer(loader); });
      Loader::expect_sound(folds_[group].value(kind_, argument_).value_or(Value{}));
    }
  }

 private:
  template <class Change>
  void change(std::uint32_t group, Change apply) {
    Fold& fold = folds_[group];
    if constexpr (kKeepsText) text_bytes_ -= fold.best.capacity();
    apply(fold);
    if constexpr (kKeepsText) text_bytes_ += fold.best.capacity();
  }

  Kind kind_;
  Type argument_;
  std::conditional_t<kKeepsText, std::vector<Fold>, Buffer<Fold>> folds_;
  std::size_t text_bytes_ = 0;
};

template <class Fold>
std::unique_ptr<Accumulator> folding(Kind kind, Type argument = Type::null) {
  return std::make_unique<Folding<Fold>>(kind, argument);
}

}  // namespace

std::unique_ptr<Accumulator> make_fold(Kind kind, std::span<const Type> arguments) {
  if (kind == Kind::count) return folding<Count>(kind);
  const bool is_real = arguments[0] == Type::real;
  switch (kind) {
    case Kind::sum:
      return is_real ? folding<Mean<double>>(kind) : folding<IntegerSum>(kind);
    case Kind::avg:
      return is_real ? folding<Mean<double>>(kind) : folding<Mean<std::int64_t>>(kind);
    case Kind::min:
    case Kind::max:
    case Kind::first:
    case Kind::last:
      return with_cell_type(arguments[0], [&]<class Cell>(Cell) {
        return folding<Choice<Cell>>(kind, arguments[0]);
      });
    default:
      return is_real ? folding<Spread<double>>(kind) : folding<Spread<std::int64_t>>(kind);
  }
}

}  // namespace hw::engine
