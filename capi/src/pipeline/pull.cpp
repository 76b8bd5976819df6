#include "capi/src/pipeline/handle.hpp"
#include "runtime/results/packed_row.hpp"

// Taking results and rejections from a pipeline.
using namespace hw;
using namespace hw::capi;
using namespace hw::engine;

namespace {

const headwater_results* lend(headwater_pipeline& handle, const Results& results) {
  handle.result_columns.clear();
  for (const ColumnView& column : results.columns.views()) {
    handle.result_columns.push_back(to_c(column));
  }
  handle.results = {handle.streams.find(results.view->index),
                    results.times.data(),
                    {results.times.size(), handle.result_columns.size(),
                     handle.result_columns.data(), results.numbers.data()}};
  return &handle.results;
}

void lend_rejections(headwater_pipeline& handle) {
  std::size_t id_count = 0;
  for (const Rejection& rejection : handle.rejected) id_count += rejection.inputs.size();
  std::vector<headwater_id> ids;
  ids.reserve(id_count);
  std::vector<headwater_rejection> rejections;
  rejections.reserve(handle.rejected.size());
  for (const Rejection& rejection : handle.rejected) {
    rejections.push_back({static_cast<headwater_reason>(rejection.reason), 0,
                          handle.streams.find(rejection.stream->index), ids.data() + ids.size(),
                          rejection.inputs.size(), rejection.time, to_c(rejection.message),
                          rejection.lateness,
                          rejection.moved_by ? handle.to_c(*rejection.moved_by) : headwater_id{}});
    for (const InputId& id : rejection.inputs) ids.push_back(handle.to_c(id));
  }
  handle.rejected_ids = std::move(ids);
  handle.rejections = std::move(rejections);
}

}  // namespace

headwater_error* headwater_pipeline_pull(headwater_pipeline* pipeline,
                                         const headwater_results** results) {
  return guard([&] {
    auto& pulled = out(results, "results");
    use(pipeline, [&](headwater_pipeline& handle) {
      handle.results = {};
      if (const Results* next = handle.pipeline.pull()) pulled = lend(handle, *next);
    });
  });
}

headwater_error* headwater_pipeline_pull_rejections(headwater_pipeline* pipeline,
                                                    const headwater_rejection** rejections,
                                                    size_t* count) {
  return guard([&] {
    auto& first = out(rejections, "rejections");
    auto& size = out(count, "count");
    use(pipeline, [&](headwater_pipeline& handle) {
      handle.rejected = handle.pipeline.pull_rejections();
      lend_rejections(handle);
      first = handle.rejections.data();
      size = handle.rejections.size();
    });
  });
}

headwater_error* headwater_pipeline_rejected_row(headwater_pipeline* pipeline, size_t index,
                                                 const headwater_row** row) {
  return guard([&] {
    auto& lent = out(row, "row");
    use(pipeline, [&](headwater_pipeline& handle) {
      if (index >= handle.rejected.size()) {
        fail(Code::invalid_argument, "there is no rejection {}: the last pull gave {}", index,
             handle.rejected.size());
      }
      const Rejection& rejection = handle.rejected[index];
      if (rejection.cells.empty()) return;
      const InputId& id = rejection.inputs[0];
      handle.rejected_cells.clear();
      for (const Value& cell :
           unpack_row(rejection.cells, handle.pipeline.plan().streams[id.stream])) {
        handle.rejected_cells.push_back(to_c(cell));
      }
      handle.rejected_row = {handle.to_c(id), rejection.time, handle.rejected_cells.data()};
      lent = &handle.rejected_row;
    });
  });
}
