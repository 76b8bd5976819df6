#include "bindings/cli/base/exit_status.hpp"

#include <csignal>
#include <headwater/base.hpp>
#include <new>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/console.hpp"
#include "bindings/connectors/base/failure.hpp"
#include "bindings/connectors/base/interrupt.hpp"

namespace hw::cli {
namespace {

int report(const char* message, int status) {
  say(message);
  return status;
}

int caught(const std::function<int()>& command) {
  try {
    return command();
  } catch (const OutputClosed&) {
    return 0;
  } catch (const UsageError& error) {
    return report(error.what(), kExitUsage);
  } catch (const headwater::Error& error) {
    if (error.code() == HEADWATER_CANCELLED && interrupted() != 0) return kExitFailure;
    const bool usage =
        error.code() == HEADWATER_INVALID_ARGUMENT || error.code() == HEADWATER_INVALID_OPTION ||
        error.code() == HEADWATER_UNKNOWN_OPTION || error.code() == HEADWATER_INVALID_SQL;
    return report(error.what(), usage ? kExitUsage : kExitFailure);
  } catch (const std::bad_alloc&) {
    return report("out of memory", kExitFailure);
  } catch (const std::exception& error) {
    return report(error.what(), kExitFailure);
  }
}

}  // namespace

int exit_status_of(const std::function<int()>& command) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const int status = caught(command);
  // Dying of the signal tells a shell to stop the script or loop that it is running.
  if (interrupted() != 0) std::raise(interrupted());
  return status;
}

}  // namespace hw::cli
