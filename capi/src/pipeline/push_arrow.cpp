// Giving a pipeline an Arrow struct array.

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "capi/src/arrow/import.hpp"
#include "capi/src/pipeline/handle.hpp"

using namespace hw;
using namespace hw::capi;

namespace {

std::size_t child_named(const ArrowSchema& schema, const Field& field, const Stream& table) {
  const std::span children(schema.children, static_cast<std::size_t>(schema.n_children));
  const auto matches = [&](const ArrowSchema* child) {
    return required(child, "a child of the schema").name != nullptr && child->name == field.name;
  };
  const auto count = std::ranges::count_if(children, matches);
  if (count != 1) {
    fail(Code::invalid_argument, "the Arrow array has {} named {}, for that column of {}",
         count == 0 ? "no child" : "several children", field.name, table.name);
  }
  return static_cast<std::size_t>(std::ranges::find_if(children, matches) - children.begin());
}

class ArrowRows {
 public:
  ArrowRows(const Stream& table, const ArrowSchema& schema, const ArrowArray& array)
      : size_(static_cast<std::size_t>(array.length)), rows_(array, 0, size_, table.name) {
    if (schema.release == nullptr) rows_.refuse("has a schema that has been released");
    if (schema.format == nullptr || std::string_view(schema.format) != "+s") {
      rows_.refuse("must be a struct, with a child for each column");
    }
    if (schema.n_children < 0 || schema.n_children != array.n_children ||
        (schema.n_children > 0 && (schema.children == nullptr || array.children == nullptr))) {
      rows_.refuse("does not have the children of its schema");
    }
    for (const Field& field : table.columns) {
      const std::size_t child = child_named(schema, field, table);
      columns_.emplace_back(field, *schema.children[child],
                            ArrowCells(required(array.children[child], "a child of the array"),
                                       static_cast<std::size_t>(array.offset), size_, field.name));
    }
  }

  // Adds the rows that the pipeline takes to `taken`. Even no rows show that the source is busy.
  void push(engine::Pipeline& pipeline, headwater_source source, std::size_t& taken) {
    do {
      const std::size_t first = taken;
      const std::size_t count = std::min(kBatchRows, size_ - first);
      read(first, count);
      const auto push_until = [&](std::size_t end) {
        push_views(pipeline, source, taken - first, end, taken);
        return taken == first + end;
      };
      for (Failure& failure : malformed_) {
        if (first + failure.row < taken) continue;  // a second fault of one row
        if (!push_until(failure.row)) return;
        pipeline.push_malformed(source, nullptr, std::move(failure.message));
        ++taken;
      }
      if (!push_until(count)) return;
    } while (taken < size_);
  }

 private:
  void push_views(engine::Pipeline& pipeline, headwater_source source, std::size_t start,
                  std::size_t end, std::size_t& taken) const {
    std::vector<ColumnView> rest = views_;
    for (ColumnView& view : rest) view = view.from(start);
    // Rows that were taken count even if the push then fails.
    struct Tally {
      std::size_t& total;
      std::size_t more = 0;
      ~Tally() { total += more; }
    } tally{taken};
    pipeline.push(source, {rest}, end - start, tally.more);
  }

  void read(std::size_t first, std::size_t count) {
    malformed_.clear();
    for (std::uint32_t row = 0; rows_.has_nulls() && row < count; ++row) {
      if (rows_.is_null(first + row)) malformed_.push_back({row, "the whole row is NULL"});
    }
    views_.clear();
    for (ArrowColumn& column : columns_) views_.push_back(column.read(first, count, malformed_));
    std::ranges::sort(malformed_, {}, &Failure::row);
  }

  std::size_t size_;
  ArrowCells rows_;
  std::vector<ArrowColumn> columns_;
  std::vector<ColumnView> views_;
  Failures malformed_;
};

}  // namespace

headwater_error* headwater_pipeline_push_arrow(headwater_pipeline* pipeline,
                                               headwater_source source, const ArrowSchema* schema,
                                               const ArrowArray* array, size_t* taken) {
  std::size_t count = 0;
  headwater_error* error = guard([&] {
    use(pipeline, [&](headwater_pipeline& handle) {
      ArrowRows(handle.pipeline.table_of(source).given(), required(schema, "schema"),
                required(array, "array"))
          .push(handle.pipeline, source, count);
      if (taken != nullptr || std::cmp_equal(count, array->length)) return;
      fail(Code::limit, "memory_limit reached after {} rows: pull the results and rejections first",
           count);
    });
  });
  if (taken != nullptr) *taken = count;
  return error;
}
