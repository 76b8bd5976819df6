// Explaining the results that were pulled last: as rows, as Arrow columns, or as text.

#include "capi/src/arrow/explanations.hpp"
#include "capi/src/explanation.hpp"
#include "capi/src/pipeline/handle.hpp"
#include "capi/src/print/printer.hpp"

using namespace hw;
using namespace hw::capi;

namespace {

// Calls `visit` with the Explanations of some of these rows at a time.
template <class Visit>
void explain_all(headwater_pipeline& handle, std::size_t first_row, std::size_t count,
                 const Visit& visit) {
  if (!handle.pipeline.has_provenance()) fail(Code::out_of_order, "provenance is off");
  const std::size_t pulled = handle.results.batch.row_count;
  if (pulled == 0) fail(Code::out_of_order, "the last pull gave no results to explain");
  if (first_row > pulled || count > pulled - first_row) {
    fail(Code::invalid_argument, "there is no row {}: the last pull gave {}",
         std::max(first_row, pulled), pulled);
  }
  constexpr std::size_t kMostKeptBytes = std::size_t{4} << 20;  // for reuse, outside the limit
  Explanations& some = handle.explained;
  for (std::size_t done = 0; done < count;) {
    handle.pipeline.explain(first_row + done, count - done, some);
    visit(some);
    done += some.size;
    if (engine::bytes_held(some) > kMostKeptBytes) some = {};
  }
}

}  // namespace

headwater_error* headwater_pipeline_why(headwater_pipeline* pipeline, size_t row,
                                        headwater_explanation** explanation) {
  return guard([&] {
    auto& made = out(explanation, "explanation");
    use(pipeline, [&](headwater_pipeline& handle) {
      explain_all(handle, row, 1,
                  [&](const Explanations& one) { made = new Explanation(one, handle.streams); });
    });
  });
}

headwater_error* headwater_pipeline_why_arrow(headwater_pipeline* pipeline, size_t first_row,
                                              size_t count, ArrowSchema* schema,
                                              ArrowArray* array) {
  if (array != nullptr) *array = {};
  return guard([&] {
    out(schema, "schema");
    required(array, "array");
    use(pipeline, [&](headwater_pipeline& handle) {
      ArrowExplanations gathered(handle.pipeline.plan().streams);
      ExplanationCursor why;
      explain_all(handle, first_row, count, [&](const Explanations& some) {
        for (why.open(some); why.next();) gathered.add(why);
      });
      const auto& view = static_cast<const SharedStream&>(*handle.results.view);
      gathered.finish(view.stream).move_to(*schema, *array);
    });
  });
}

headwater_error* headwater_print_pipeline_why(headwater_printer* printer,
                                              headwater_pipeline* pipeline, size_t first_row,
                                              size_t count) {
  return guard_printing(printer, [&](headwater_printer& self) {
    use(pipeline, [&](headwater_pipeline& handle) {
      explain_all(handle, first_row, count, [&](const Explanations& some) { self.print(some); });
    });
  });
}
