// A checkpoint with the journal that went further, whose record of calls a pipeline retraces. The
// parts are a word that chooses the query and whether rows were lost, the checkpoint, and the
// files.

#include "tests/fuzz/harness/storage.hpp"
#include "tests/fuzz/harness/workload.hpp"

namespace hw::fuzz {
namespace {

using headwater::test::Scratch;

constexpr int kSavedAt = 1;

Workload chosen(std::string_view& choice) {
  const std::string& query = stateful_queries()[take_byte(choice) % stateful_queries().size()];
  return {std::string(kTables) + query, "forward"};
}

void attach(Workload& workload, const Scratch& journal) {
  workload.feed().journal(journal.path(), {{"io_uring", "false"}});
}

}  // namespace

Strings seeds() {
  Strings all;
  for (std::size_t query = 0; query < stateful_queries().size(); ++query) {
    std::string choice{static_cast<char>(query), static_cast<char>(query % 3 == 0)};
    choice.resize(8);
    const Scratch journal;
    std::string_view rest = choice;
    Workload workload = chosen(rest);
    attach(workload, journal);
    workload.push(0, kSavedAt);
    const std::string checkpoint = workload.save();
    workload.push(kSavedAt, Workload::kSteps - 1);
    workload.feed().drain();
    all.push_back(joined({choice, checkpoint}) + joined(pack_journal(journal.files(".segment"))));
  }
  return all;
}

void run(std::string_view input) {
  auto parts = parts_of(input);
  if (parts.size() < 2) return;
  static const Scratch kJournal;
  kJournal.replace(unpack_journal(std::span(parts).subspan(2)));
  Workload workload = chosen(parts[0]);
  attempt([&] {
    headwater::Pipeline& pipeline = workload.pipeline();
    pipeline.restore(sealed_checkpoint(parts[1]));
    attach(workload, kJournal);
    workload.listen();
    const bool has_lost_rows = take_byte(parts[0]) % 2 == 1;
    if (has_lost_rows) {
      for (const std::uint32_t partition : {0, 1}) {
        pipeline.skip(workload.source("t", partition));
      }
    }
    workload.push(has_lost_rows ? Workload::kSteps - 1 : kSavedAt, Workload::kSteps);
    workload.finish();
  });
}

}  // namespace hw::fuzz
