#include "capi/src/callback.hpp"
#include "runtime/base/log.hpp"

using namespace hw;
using namespace hw::capi;

namespace {

class CLogger final : public Logger {
 public:
  explicit CLogger(Callbacks<headwater_logger> callbacks) : callbacks_(std::move(callbacks)) {
    required(callbacks_->log, "logger.log");
  }

  void log(LogLevel level, std::string_view message) override {
    callbacks_->log(callbacks_->context, static_cast<headwater_log_level>(level), to_c(message));
  }

 private:
  Callbacks<headwater_logger> callbacks_;
};

}  // namespace

headwater_error* headwater_set_logger(const headwater_logger* logger) {
  return guard([&] {
    if (logger == nullptr) return set_logger(nullptr);
    set_logger(std::make_unique<CLogger>(Callbacks(logger, "logger")));
  });
}
