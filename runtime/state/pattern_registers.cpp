#include "runtime/state/pattern_registers.hpp"

#include "runtime/columns/order.hpp"

// The words of a term:
//
//   first     how many rows it has passed, and its row
//   last      its variable's last rows, latest first
//   count     the count
//   sum       the scale, or kNoRow before any value; then the total, in two words or as a double
//   min, max  the row
namespace hw::engine {
namespace {

using Kind = plan::PatternTerm::Kind;
using Words = PatternRegisters::Words;

std::vector<std::int64_t> initial_words(const plan::PatternTerm& term) {
  constexpr std::int64_t kNoRow = PatternRegisters::kNoRow;
  switch (term.kind) {
    case Kind::current:
      return {};
    case Kind::first:
      return {0, kNoRow};
    case Kind::last:
      return std::vector(term.offset + 1, kNoRow);
    case Kind::count:
      return {0};
    case Kind::sum:
      return {kNoRow, 0, 0};
    case Kind::min:
    case Kind::max:
      return {kNoRow};
  }
  __builtin_unreachable();
}

Int128 total_in(Words sum) { return std::bit_cast<Int128>(std::array{sum[1], sum[2]}); }

void add_to_sum(Words sum, const Value& cell) {
  if (cell.type == Type::real) {
    sum[0] = 0;
    sum[1] = std::bit_cast<std::int64_t>(std::bit_cast<double>(sum[1]) + cell.real);
    return;
  }
  const Decimal number =
      cell.type == Type::decimal ? read_decimal(cell.bytes) : Decimal{cell.integer};
  Int128 total = 0;
  const bool overflows = __builtin_add_overflow(total_in(sum), number.units, &total);
  // A scale that no number has marks a total that has overflowed.
  sum[0] = overflows ? Digits::kMost + 1 : std::max<std::int64_t>(sum[0], number.scale);
  std::ranges::copy(std::bit_cast<std::array<std::int64_t, 2>>(total), sum.begin() + 1);
}

// False if it does not fit.
bool append_sum(Words sum, Column& into) {
  const Decimal total{total_in(sum), static_cast<int>(std::clamp<std::int64_t>(sum[0], -1, 39))};
  const bool fits = total.scale <= Digits::kMost &&
                    (into.type() == Type::bigint ? total.units == sum[1]
                                                 : total.magnitude() < power_of_ten(Digits::kMost));
  if (total.scale < 0 || !fits) {
    into.append_nulls(1);
  } else {
    into.append({into.type(), sum[1], std::bit_cast<double>(sum[1]), DecimalText(total)});
  }
  return fits;
}

}  // namespace

PatternRegisters::PatternRegisters(std::span<const plan::PatternTerm> terms)
    : terms_(terms), sums_(terms.size()) {
  for (const plan::PatternTerm& term : terms) {
    first_words_.push_back(initial_.size());
    for (const std::int64_t word : initial_words(term)) initial_.push_back(word);
  }
}

void PatternRegisters::add_row(Words words, std::uint32_t variable, std::int64_t row,
                               const PatternRows& rows) const {
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    const plan::PatternTerm& term = terms_[i];
    if (term.kind == Kind::current || term.variable.value_or(variable) != variable) continue;
    const Words own = words.subspan(first_words_[i]);
    const auto cell_of = [&](std::int64_t number) {
      return term.column ? rows.cells[*term.column].value(rows.place_of(number))
                         : Value{Type::bigint};
    };
    if (term.kind == Kind::first) {
      if (own[0] == term.offset) own[1] = row;
      if (own[0] <= term.offset) ++own[0];
    } else if (term.kind == Kind::last) {
      std::copy_backward(own.begin(), own.begin() + term.offset, own.begin() + term.offset + 1);
      own[0] = row;
    } else if (const Value cell = cell_of(row); cell.type == Type::null) {
      continue;
    } else if (term.kind == Kind::count) {
      __builtin_add_overflow(own[0], 1, &own[0]);
    } else if (term.kind == Kind::sum) {
      add_to_sum(own, cell);
    } else if (const Value best = cell_of(own[0]);
               best.type == Type::null ||
               (term.kind == Kind::max ? sql_less(best, cell) : sql_less(cell, best))) {
      own[0] = row;
    }
  }
}

std::int64_t PatternRegisters::row_of(std::size_t index, Words words, std::int64_t current) const {
  const plan::PatternTerm& term = terms_[index];
  const std::size_t word = term.kind == Kind::first ? 1 : term.kind == Kind::last ? term.offset : 0;
  const std::int64_t row = term.kind == Kind::current ? current : words[first_words_[index] + word];
  return row < term.back ? kNoRow : row - term.back;
}

ColumnView PatternRegisters::value_of(std::size_t index, Words words, std::int64_t current,
                                      const PatternRows& rows, const char*& error) {
  const plan::PatternTerm& term = terms_[index];
  if (term.kind == Kind::count) return {Type::bigint, &words[first_words_[index]]};
  const ColumnView& column = rows.cells[*term.column];
  if (term.kind != Kind::sum) return column.from(rows.place_of(row_of(index, words, current)));
  std::optional<Column>& sum = sums_[index];
  sum ? sum->clear() : void(sum.emplace(column.type));
  if (!append_sum(words.subspan(first_words_[index]), *sum)) error = "sum is out of range";
  return sum->view();
}

}  // namespace hw::engine
