// Copying results to an Arrow struct array.

#include "capi/src/arrow/exported.hpp"
#include "capi/src/guard.hpp"
#include "capi/src/rows.hpp"

using namespace hw;
using namespace hw::capi;

headwater_error* headwater_results_to_arrow(const headwater_results* results, ArrowSchema* schema,
                                            ArrowArray* array) {
  if (array != nullptr) *array = {};
  return guard([&] {
    out(schema, "schema");
    required(array, "array");
    const headwater_batch& batch = required(results, "results").batch;
    const Stream view = stream_of(required(results->view, "results.view"));
    if (view.columns.size() != batch.column_count) {
      fail(Code::invalid_argument, "the results do not have the columns of their view");
    }
    std::vector<ColumnView> columns;
    read_batch(batch, view, columns);
    ExportedArray::of_rows("", view, columns, batch.row_count).move_to(*schema, *array);
  });
}
