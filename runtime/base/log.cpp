#include "runtime/base/log.hpp"

#include <atomic>
#include <mutex>
#include <string>

#include "runtime/base/format.hpp"

namespace hw {
namespace {

std::mutex mutex;
// Never deleted at exit, when threads may still log and the program's runtime may be gone.
std::atomic<Logger*> current = nullptr;

}  // namespace

void set_logger(std::unique_ptr<Logger> logger) {
  std::unique_ptr<Logger> old;  // deleted after the lock is released
  const std::lock_guard lock(mutex);
  old.reset(current.exchange(logger.release()));
}

void log_formatted(LogLevel level, fmt::string_view message, fmt::format_args args) noexcept {
  if (current == nullptr) return;
  std::string printable;
  try {
    append_printable(printable, fmt::vformat(message, args), "\n");
  } catch (const std::bad_alloc&) {
    return;
  }
  const std::lock_guard lock(mutex);
  if (Logger* logger = current) logger->log(level, printable);
}

void log_failure(std::string_view what) noexcept {
  try {
    throw;
  } catch (const std::exception& error) {
    log(LogLevel::error, "{} has stopped: {}", what, error.what());
  } catch (...) {
    log(LogLevel::error, "{} has stopped", what);
  }
}

}  // namespace hw
