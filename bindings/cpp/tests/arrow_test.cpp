// Explanations as Arrow columns.

#include <gtest/gtest.h>

#include <set>

#include "bindings/cpp/tests/two_levels.hpp"
#include "capi/src/arrow/abi.hpp"

namespace headwater::test {
namespace {

struct Array {
  Array operator[](std::string_view name) const {
    for (std::int64_t i = 0; i < schema->n_children; ++i) {
      if (schema->children[i]->name == name) return {schema->children[i], array->children[i]};
    }
    throw std::out_of_range(std::string(name));
  }

  template <class Cell>
  Cell at(std::size_t row) const {
    return static_cast<const Cell*>(array->buffers[1])[row];
  }
  bool is_null(std::size_t row) const {
    return (static_cast<const std::uint8_t*>(array->buffers[0])[row / 8] >> row % 8 & 1) == 0;
  }
  std::string_view string(std::size_t row) const {
    const char* bytes = static_cast<const char*>(array->buffers[2]);
    return {bytes + at<std::int32_t>(row), bytes + at<std::int32_t>(row + 1)};
  }
  // Of a list: the rows of its "item".
  std::vector<std::size_t> items(std::size_t row) const {
    std::vector<std::size_t> rows;
    for (auto i = at<std::int32_t>(row); i < at<std::int32_t>(row + 1); ++i) rows.push_back(i);
    return rows;
  }

  const ArrowSchema* schema;
  const ArrowArray* array;
};

struct Explained {
  Explained(Pipeline& pipeline, std::size_t first_row, std::size_t count) {
    pipeline.why_arrow(first_row, count, schema, array);
  }
  Explained(const Explained&) = delete;
  ~Explained() {
    schema.release(&schema);
    array.release(&array);
  }
  Array operator[](std::string_view name) const { return Array{&schema, &array}[name]; }

  ArrowSchema schema{};
  ArrowArray array{};
};

template <class Struct>
void expect_parents(const Struct& rows, std::size_t row, Row expected, ExplanationView why) {
  std::vector<const headwater_row*> parents;
  for (const auto& [name, first] :
       {std::pair("parent_steps", why->steps), std::pair("parent_inputs", why->inputs)}) {
    for (const std::size_t item : rows[name].items(row)) {
      parents.push_back(first + rows[name]["item"].template at<std::uint32_t>(item));
    }
  }
  EXPECT_EQ(parents, std::vector(expected->parents, expected->parents + expected->parent_count));
}

TEST(Arrow, ExplanationsAreThoseOfWhy) {
  Pipeline pipeline(kTwoLevels);
  fill_two_levels(pipeline, 4, 7);
  ASSERT_EQ(pipeline.pull().value().size(), 4U);
  const Explained all(pipeline, 1, 3);
  ASSERT_EQ(all.array.length, 3);
  for (std::size_t row = 0; row < 3; ++row) {
    const Explanation why = pipeline.why(1 + row);
    EXPECT_EQ(all["number"].at<std::uint64_t>(row), why.result()->id.number);
    EXPECT_EQ(all["time"].at<std::int64_t>(row), why.result()->time);
    EXPECT_EQ(all["row"]["peak"].at<std::int64_t>(row), 12);
    expect_parents(all, row, why.result(), why);

    const Array inputs = all["inputs"]["t"]["item"];
    ASSERT_EQ(all["inputs"]["t"].items(row).size(), 7U);
    for (const std::size_t item : all["inputs"]["t"].items(row)) {
      const Row input = why.inputs()[inputs["position"].at<std::uint32_t>(item)];
      EXPECT_EQ(inputs["partition"].at<std::uint32_t>(item), input->id.partition);
      EXPECT_EQ(inputs["number"].at<std::uint64_t>(item), input->id.number);
      EXPECT_EQ(inputs["row"]["x"].at<std::int64_t>(item), input["x"].integer());
      EXPECT_EQ(inputs["row"]["name"].is_null(item), input["name"].is_null());
      EXPECT_EQ(inputs["row"]["name"].string(item), view(input["name"]->text));
    }
    const Array steps = all["steps"]["sums"]["item"];
    ASSERT_EQ(all["steps"]["sums"].items(row).size(), 2U);
    for (const std::size_t item : all["steps"]["sums"].items(row)) {
      const Row step = why.steps()[steps["position"].at<std::uint32_t>(item)];
      EXPECT_EQ(steps["time"].at<std::int64_t>(item), step->time);
      EXPECT_EQ(steps["row"]["total"].at<std::int64_t>(item), step["total"].integer());
      expect_parents(steps, item, step, why);
    }
  }
}

TEST(Arrow, NoRowsStillHaveTheSchema) {
  Pipeline pipeline(kTwoLevels);
  EXPECT_THROW(Explained(pipeline, 0, 0), Error);
  fill_two_levels(pipeline, 1, 1);
  ASSERT_TRUE(pipeline.pull());
  const Explained none(pipeline, 1, 0);
  EXPECT_EQ(none.array.length, 0);
  EXPECT_STREQ(none["inputs"]["t"]["item"]["row"]["ts"].schema->format, "tsu:UTC");
  EXPECT_THROW(Explained(pipeline, 1, 1), Error);
}

TEST(Arrow, SubqueriesHaveListsWithNamesOfTheirOwn) {
  Pipeline pipeline(R"(
    CREATE TABLE t (ts TIMESTAMP, x BIGINT) WITH (event_time = 'ts');
    SELECT x FROM (SELECT * FROM t) a UNION ALL SELECT x FROM (SELECT * FROM t) a)");
  pipeline.push(pipeline.open_source("t"), {Time(), 1});
  ASSERT_TRUE(pipeline.pull());
  const Explained one(pipeline, 0, 1);
  const ArrowSchema& steps = *one["steps"].schema;
  std::set<std::string> names;
  for (std::int64_t i = 0; i < steps.n_children; ++i) names.insert(steps.children[i]->name);
  EXPECT_EQ(std::ssize(names), steps.n_children);
}

}  // namespace
}  // namespace headwater::test
