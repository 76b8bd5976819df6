#pragma once

#include <headwater.h>

#include <mutex>

#include "capi/src/guard.hpp"
#include "capi/src/rows.hpp"
#include "runtime/exchange/worker_exchange.hpp"
#include "runtime/pipeline/pipeline.hpp"

namespace hw::capi {
struct Question;
}

struct headwater_pipeline {
  headwater_pipeline(hw::sql::QueryText query, hw::plan::Plan plan,
                     const hw::engine::Settings& settings)
      : pipeline(std::move(query), std::move(plan), settings) {
    for (const hw::Stream& stream : pipeline.plan().streams) streams.share(stream);
    if (settings.topology) worker.emplace(pipeline.executor());
  }

  headwater_id to_c(const hw::InputId& id) const {
    return {streams.find(id.stream), id.number, id.partition, 0};
  }

  hw::engine::Pipeline pipeline;
  std::optional<hw::engine::WorkerExchange> worker;
  hw::capi::StreamCatalog streams;
  hw::UserFunctions functions;
  std::shared_ptr<hw::capi::Question> question;  // of headwater_pipeline_watch
  // For calls that take the pipeline as const, but must first let its staged rows through.
  mutable std::mutex const_calls;
  bool is_in_call = false;
  bool ran_out_of_memory = false;  // which may have lost a row or a result between the two sides

  // Rows on their way in.
  std::vector<hw::ColumnView> views;
  std::vector<hw::Value> values;
  std::vector<std::uint32_t> offsets;

  hw::Explanations explained;

  // What the caller has borrowed.
  std::string positions;
  headwater_results results{};
  std::vector<headwater_column> result_columns;
  std::vector<hw::engine::Rejection> rejected;
  std::vector<headwater_rejection> rejections;
  std::vector<headwater_id> rejected_ids;
  headwater_row rejected_row{};
  std::vector<headwater_value> rejected_cells;
};

namespace hw::capi {

inline void require_usable(const headwater_pipeline& handle) {
  if (handle.is_in_call)
    fail(Code::out_of_order, "a function may not use the pipeline that calls it");
  if (handle.ran_out_of_memory || handle.pipeline.is_broken()) {
    fail(Code::out_of_order, "an earlier call failed part of the way; free this pipeline");
  }
}

// Runs the body of a call that changes a pipeline.
template <class Body>
void use(headwater_pipeline* pipeline, Body&& body) {
  headwater_pipeline& handle = required(pipeline, "pipeline");
  require_usable(handle);
  struct Call {
    bool& is_in_call;
    ~Call() { is_in_call = false; }
  } const call{handle.is_in_call = true};
  try {
    body(handle);
  } catch (const std::bad_alloc&) {
    handle.ran_out_of_memory = true;
    throw;
  }
}

}  // namespace hw::capi
