#pragma once

#include "runtime/provenance/model/explanation_builder.hpp"
#include "runtime/provenance/model/resumable.hpp"

namespace hw::test {

// A run whose query changes once. Table t gains y, output v gains z and has n as text, `gone` stops
// being an output, and `come` becomes one. It is left without an end.
//
//   before  v:1 from t:1 t:2    gone:1 from t:1    t:1 and t:2 expire    v:2 from t:3
//   after   v:3 from t:2 (announced again) and t:3 (still of the old table)
//           v:4 and come:1 from t:5
inline void write_changed_run(ResumableListener& feed) {
  const Field x{"x", Type::bigint};
  const Stream old_t{0, "t", StreamKind::table, {x}};
  const Stream old_v{1, "v", StreamKind::output, {{"n", Type::bigint}, x}};
  const Stream old_gone{2, "gone", StreamKind::output, {}};
  const Stream old_come{3, "come", StreamKind::view, {}};
  const Stream t{4, "t", StreamKind::table, {{"y", Type::bigint}, x}};
  const Stream v{5, "v", StreamKind::output, {x, {"z", Type::bigint}, {"n", Type::text}}};
  const Stream gone{6, "gone", StreamKind::view, {}};
  const Stream come{7, "come", StreamKind::output, {}};

  const auto announce = [&](const Stream& table, std::uint64_t number,
                            const std::vector<std::int64_t>& cells) {
    const NumberRange range{number, 1};
    std::vector<ColumnView> columns;
    columns.reserve(cells.size());
    for (const std::int64_t& cell : cells) columns.push_back({Type::bigint, &cell});
    feed.on_inputs(table, 0, NumberRanges(&range, 1), columns);
    feed.flush();
  };
  const auto result = [&](const Stream& view, std::uint64_t number, const std::vector<Value>& cells,
                          const std::vector<std::pair<const Stream*, std::uint64_t>>& inputs) {
    ExplanationBuilder builder;
    builder.begin(view, number, static_cast<Time>(number) * kSecond, cells);
    for (const auto& [table, input] : inputs) builder.add_input(*table, 0, input);
    feed.on_results(builder.finish());
    feed.flush();
  };
  const auto integer = [](std::int64_t number) {
    return Value{.type = Type::bigint, .integer = number};
  };
  const Value text{.type = Type::text, .bytes = "007"};

  for (const Stream* stream : {&old_t, &old_v, &old_gone, &old_come}) feed.on_stream(*stream);
  announce(old_t, 1, {10});
  announce(old_t, 2, {20});
  result(old_v, 1, {integer(2), integer(30)}, {{&old_t, 1}, {&old_t, 2}});
  result(old_gone, 1, {}, {{&old_t, 1}});
  const NumberRange expired{1, 2};
  feed.on_expired(old_t, 0, NumberRanges(&expired, 1));
  announce(old_t, 3, {30});
  result(old_v, 2, {integer(1), integer(30)}, {{&old_t, 3}});

  feed.on_changed("SELECT 2", 2 * kSecond);
  for (const Stream* stream : {&t, &v, &gone, &come}) feed.on_stream(*stream);
  announce(t, 2, {-2, 20});
  result(v, 3, {integer(50), integer(-2), text}, {{&old_t, 3}, {&t, 2}});
  announce(t, 5, {-5, 50});
  result(v, 4, {integer(50), integer(-5), text}, {{&t, 5}});
  result(come, 1, {}, {{&t, 5}});
}

}  // namespace hw::test
