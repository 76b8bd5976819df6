#include "bindings/cli/run/progress.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/connectors/base/console.hpp"

namespace hw::cli {

void show_progress(const std::deque<Partition>& partitions, std::chrono::duration<double> elapsed) {
  constexpr std::size_t kWidth = 30;
  double done = 0, total = 0;
  for (const Partition& partition : partitions) {
    const Input::Progress progress = partition.input->progress();
    done += std::min(progress.done, progress.total);
    total += progress.total;
  }
  if (elapsed.count() < 0.5 || done == 0) return;
  if (done == total) return clear_status();
  const double share = done / total;
  show_status(fmt::format("[{:<{}}] {:3.0f}% of {:.0f} MB, {:.0f} s left",
                          std::string(static_cast<std::size_t>(share * kWidth), '#'), kWidth,
                          100 * share, total / 1e6, elapsed.count() * (1 - share) / share));
}

}  // namespace hw::cli
