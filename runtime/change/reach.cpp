#include "runtime/change/reach.hpp"

#include "runtime/base/overloaded.hpp"
#include "runtime/change/meaning.hpp"

namespace hw::change {
namespace {

constexpr Duration kLongest = kLatestTime - kEarliestTime;

struct Memory {
  std::optional<Duration>
      length;  // how far apart two rows that meet in it can be; none if unbounded
  Duration delay = 0;
};

// Each of a key's last `rows` is at most `ttl` before the next.
std::optional<Duration> chain_of(std::optional<std::int64_t> rows, std::optional<Duration> ttl) {
  if (ttl == 1) return 0;  // it goes a window at a time
  if (!rows || !ttl || *rows > kLongest / *ttl) return std::nullopt;
  return *rows * *ttl;
}

Memory in_order(const plan::Ordering& order, std::optional<Duration> length) {
  const Duration spread = std::abs(order.time.lag) + std::abs(order.lead);
  return {length ? std::optional(*length + spread) : std::nullopt, spread + 1};
}

// Nothing for an operator that keeps no row of a stream.
std::optional<Memory> memory_of(const plan::PlanNode& node) {
  using Kept = std::optional<Memory>;
  return std::visit(
      Overloaded{
          [](const plan::Window& window) {
            const auto* grid = std::get_if<WindowGrid>(&window.shape);
            return Kept({grid != nullptr ? std::optional(grid->longest() - 1) : std::nullopt,
                         window.time.lag});
          },
          [](const plan::Join& join) {
            if (!join.bound) return Kept();
            const auto& [left, right, low, high] = *join.bound;
            const Duration length = std::max(std::abs(low), std::abs(high)) + left.lag + right.lag;
            return Kept({length, join.keeps_unmatched ? length : 0});
          },
          [](const plan::AsofJoin& join) {
            Memory memory = in_order(join.left, join.ttl);
            memory.delay += join.right_time.lag;
            return Kept(memory);
          },
          [](const plan::Lag& lag) {
            return Kept(in_order(
                lag.order,
                chain_of(lag.skips_nulls ? std::nullopt : std::optional(lag.offset), lag.ttl)));
          },
          [](const plan::Frame& frame) {
            return Kept(in_order(frame.order, frame.is_range && frame.start
                                                  ? frame.start
                                                  : chain_of(frame.start, frame.ttl)));
          },
          [](const plan::Rank& rank) {
            return Kept(in_order(rank.order, chain_of(std::nullopt, rank.period)));
          },
          [](const plan::Sort& sort) { return Kept(in_order(sort.order, 0)); },
          // Unless every row begins a search, one match decides where the next can begin.
          [](const plan::Match& match) {
            const bool is_local =
                match.skip == plan::Match::Skip::to_next_row && match.lookback == 0;
            return Kept(in_order(match.order, is_local ? match.pattern.within : std::nullopt));
          },
          [](const auto&) { return Kept(); }},
      node.operation);
}

}  // namespace

Time Reach::right_from(Time latest) const {
  if (!misses_rows || latest == kNoTime) return kNoTime;
  return is_bounded ? latest + length + 1 : kEndOfTime;
}

std::vector<Reach> reaches_of(const sql::BoundQuery& changed, const Succession& succession) {
  std::vector<Reach> reaches;
  for (const plan::PlanNode& node : changed.plan.nodes) {
    Reach own;
    for (const std::size_t input : node.inputs) {
      const Reach& before = reaches[input];
      own = {own.misses_rows || before.misses_rows, own.is_bounded && before.is_bounded,
             std::max(own.length, before.length), std::max(own.delay, before.delay),
             std::max(own.ahead, before.ahead)};
    }
    if (const std::optional<Memory> memory = memory_of(node)) {
      own.delay = std::min(own.delay + memory->delay, kLongest);
      if (!succession.keeps_state(reaches.size())) {
        own.misses_rows = true;
        own.is_bounded &= memory->length.has_value();
        own.length = std::min(own.length + memory->length.value_or(0) + own.ahead, kLongest);
      }
    }
    const sql::NodeNotes& notes = changed.notes.nodes[reaches.size()];
    for (const sql::BoundExprPtr& column : notes.columns) {
      if (!column->window_spec ||
          static_cast<sql::WindowColumn>(column->number) == sql::WindowColumn::start)
        continue;
      own.ahead = std::max(
          own.ahead, notes.layout->find(*column) ? 0 : column->window_spec->tumbling()->longest());
    }
    reaches.push_back(own);
  }
  return reaches;
}

}  // namespace hw::change
