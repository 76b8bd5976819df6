#include "bindings/cli/base/exit_status.hpp"
#include "bindings/cli/flags.hpp"

int main(int argc, char** argv) {
  return hw::cli::exit_status_of([&] { return hw::cli::dispatch(argc, argv); });
}
