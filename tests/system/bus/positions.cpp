// positions URL [POSITION ...]
// Reads what a topic holds, each partition from its position, and prints for every row its
// partition, its number and the position after it.

#include <fmt/core.h>

#include "bindings/cli/base/connectors.hpp"
#include "bindings/cli/base/exit_status.hpp"
#include "bindings/connectors/base/interrupt.hpp"
#include "bindings/connectors/transport/transport.hpp"

namespace hw::cli {
namespace {

void print_rows(Input& input, std::size_t partition, RowBatch& batch) {
  for (;; batch.clear()) {
    const Input::State state = input.read(batch);
    if (state == Input::State::ended) return;
    if (batch.empty()) {
      const int descriptor = input.descriptor();
      wait_for({&descriptor, 1}, std::chrono::seconds(1));
    } else {
      fmt::print("{} {} {}\n", partition, batch.next_number() - 1, input.bookmark(batch).offset);
    }
  }
}

int print_positions(std::span<char*> arguments) {
  const Table table{"readings", {{"meter", HEADWATER_BIGINT, "meter"}}};
  const auto inputs =
      transport_for(arguments[0]).open(arguments[0], table, {.topic = {.stop_at_end = true}});
  for (std::size_t partition = 0; partition < inputs.size(); ++partition) {
    Input& input = *inputs[partition];
    RowBatch batch(table, 1);
    if (partition + 1 < arguments.size()) {
      input.resume({.offset = std::stoull(arguments[partition + 1])}, batch);
    }
    print_rows(input, partition, batch);
  }
  return 0;
}

}  // namespace
}  // namespace hw::cli

int main(int argc, char** argv) {
  return hw::cli::exit_status_of([&] { return hw::cli::print_positions({argv + 1, argv + argc}); });
}
