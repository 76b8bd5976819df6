#include "capi/src/checkpoint.hpp"
#include "capi/src/pipeline/handle.hpp"

using namespace hw;
using namespace hw::capi;

headwater_error* headwater_pipeline_save(headwater_pipeline* pipeline, headwater_text positions,
                                         headwater_checkpoint** checkpoint) {
  return guard([&] {
    auto& made = out(checkpoint, "checkpoint");
    use(pipeline, [&](headwater_pipeline& handle) {
      if (auto saved = handle.pipeline.save(bytes_of(positions, "positions"))) {
        made = new Checkpoint(std::move(*saved));
      }
    });
  });
}

headwater_error* headwater_pipeline_restore(headwater_pipeline* pipeline, headwater_text checkpoint,
                                            headwater_text* positions) {
  return guard([&] {
    auto& saved = out(positions, "positions");
    use(pipeline, [&](headwater_pipeline& handle) {
      handle.positions = handle.pipeline.restore(bytes_of(checkpoint, "checkpoint"));
      saved = to_c(handle.positions);
    });
  });
}

headwater_error* headwater_pipeline_skip(headwater_pipeline* pipeline, headwater_source source,
                                         uint64_t* last_number) {
  return guard([&] {
    use(pipeline, [&](headwater_pipeline& handle) {
      const std::uint64_t last = handle.pipeline.skip(source);
      if (last_number != nullptr) *last_number = last;
    });
  });
}
