// A checkpoint, after a word that chooses its query and mode. One that is restored is run on.

#include "tests/fuzz/harness/storage.hpp"
#include "tests/fuzz/harness/workload.hpp"

namespace hw::fuzz {
namespace {

constexpr std::array kModes{"off", "backward", "forward"};
constexpr int kSavedAt = 4;
constexpr std::size_t kChoiceBytes = 8;

Workload chosen(std::string_view choice) {
  const std::string& query = stateful_queries()[take_byte(choice) % stateful_queries().size()];
  return {std::string(kTables) + query, kModes[take_byte(choice) % kModes.size()]};
}

}  // namespace

Strings seeds() {
  Strings all;
  for (std::size_t query = 0; query < stateful_queries().size(); ++query) {
    for (std::size_t mode = 0; mode < kModes.size(); ++mode) {
      std::string choice{static_cast<char>(query), static_cast<char>(mode)};
      choice.resize(kChoiceBytes);
      Workload workload = chosen(choice);
      workload.push(0, kSavedAt);
      const std::string checkpoint = workload.save();
      require(sealed_checkpoint(checkpoint) == checkpoint, "the harness knows the checksum");
      all.push_back(choice + checkpoint);
    }
  }
  return all;
}

void run(std::string_view input) {
  if (input.size() < kChoiceBytes) return;
  Workload workload = chosen(input);
  attempt([&] {
    workload.pipeline().restore(sealed_checkpoint(input.substr(kChoiceBytes)));
    workload.listen();
    workload.push(kSavedAt, Workload::kSteps);
    workload.pipeline().poll();
    for (const headwater::Stream stream : workload.pipeline().streams()) {
      workload.pipeline().oldest_input(stream.name());
    }
    workload.pipeline().save();
    workload.finish();
  });
}

}  // namespace hw::fuzz
