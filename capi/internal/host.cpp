#include "capi/internal/headwater_host.h"
#include "capi/internal/message_codec.hpp"
#include "capi/src/options.hpp"
#include "capi/src/pipeline/handle.hpp"

using namespace hw;
using namespace hw::capi;
using namespace hw::engine;

static_assert(HEADWATER_HOST_EVERYONE_ELSE == AddressedMessage::kEveryoneElse);

namespace {

template <class Body>
headwater_error* on_worker(headwater_pipeline* pipeline, Body body) {
  return guard([&] {
    use(pipeline, [&](headwater_pipeline& handle) {
      if (!handle.worker)
        fail(Code::out_of_order, "this pipeline is not a worker of a host engine");
      body(*handle.worker);
    });
  });
}

}  // namespace

headwater_error* headwater_host_set_topology(headwater_options* options, uint32_t worker,
                                             uint32_t workers, uint8_t has_feed) {
  return guard([&] {
    if (workers > WorkerTopology::kMostWorkers) {
      fail(Code::limit, "there may be {} workers at most, not {}", WorkerTopology::kMostWorkers,
           workers);
    }
    if (worker >= workers) fail(Code::invalid_argument, "{} is not of {} workers", worker, workers);
    required(options, "options").topology = WorkerTopology{worker, workers, has_feed != 0};
  });
}

headwater_error* headwater_host_mark_remote(headwater_pipeline* pipeline, headwater_source source) {
  return on_worker(pipeline, [&](WorkerExchange& worker) {
    worker.disown(pipeline->pipeline.find_open(source));
  });
}

headwater_error* headwater_host_count_channels(headwater_pipeline* pipeline, size_t* count) {
  return on_worker(pipeline,
                   [&](WorkerExchange& worker) { out(count, "count") = worker.channel_count(); });
}

headwater_error* headwater_host_count_unsent(headwater_pipeline* pipeline, size_t* count) {
  return on_worker(pipeline,
                   [&](WorkerExchange& worker) { out(count, "count") = worker.unsent_rows(); });
}

headwater_error* headwater_host_send(headwater_pipeline* pipeline, size_t channel,
                                     void (*send)(void*, uint32_t, headwater_text), void* context) {
  return on_worker(pipeline, [&](WorkerExchange& worker) {
    required(send, "send");
    while (const auto next = worker.take(channel)) {
      const Words words = encode_message(next->message);
      send(context, next->worker,
           {reinterpret_cast<const char*>(words.data()), std::span(words).size_bytes()});
    }
  });
}

headwater_error* headwater_host_receive(headwater_pipeline* pipeline, size_t channel,
                                        headwater_text message) {
  return on_worker(pipeline, [&](WorkerExchange& worker) {
    worker.receive(channel, decode_message(bytes_of(message, "message")));
  });
}

headwater_error* headwater_host_local_progress(headwater_pipeline* pipeline, size_t channel,
                                               headwater_host_progress* progress) {
  return on_worker(pipeline, [&](WorkerExchange& worker) {
    const auto [watermark, horizon] = worker.promise(channel);
    required(progress, "progress") = {watermark, horizon};
  });
}

headwater_error* headwater_host_advance(headwater_pipeline* pipeline,
                                        const headwater_host_progress* channels, size_t count) {
  return on_worker(pipeline, [&](WorkerExchange& worker) {
    std::vector<Progress> reached;
    for (const auto& [watermark, horizon] : std::span(&required(channels, "channels"), count)) {
      reached.push_back({watermark, horizon});
    }
    worker.reach(reached);
  });
}
