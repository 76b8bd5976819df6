// A journal's segments and indexes, followed by a reader and then asked every kind of question.

#include "tests/fuzz/harness/storage.hpp"
#include "tests/fuzz/harness/workload.hpp"
#include "tests/support/checkout.hpp"

namespace hw::fuzz {
namespace {

using namespace headwater;
using test::Scratch;

constexpr int kMostResults = 6;  // of one cursor

class Inquiry {
 public:
  explicit Inquiry(const std::string& directory) : journal_(directory) {}

  Strings answers() {
    ask([&] {
      for (const headwater_run& run : journal_.runs()) {
        answers_.push_back(std::string(view(run.id)) + std::to_string(run.result_count));
      }
    });
    ask([&] { walk(journal_.results()); });
    const std::optional<Explanation> last = std::move(last_);
    for (const char* id : {"result:1", "result:1000", "t:1"}) ask([&] { why(id); });
    ask([&] { walk(journal_.impact("t.1:1000")); });
    if (!last) return answers_;

    const Row result = last->result();
    ask([&] { why(result.id()); });
    ask([&] { walk(journal_.results(result.stream().name(), result.time())); });
    if (last->inputs().empty()) return answers_;
    const Row input = last->inputs()[0];
    ask([&] { answers_.emplace_back(journal_.live({&input->id, 1})[0] ? "live" : "not live"); });
    ask([&] {
      Impact impact = journal_.impact(input.id());
      answers_.push_back(show(impact.input()));
      walk(std::move(impact));
    });
    return answers_;
  }

 private:
  void ask(const std::function<void()>& question) {
    answers_.push_back(std::to_string(attempt(question)));
  }

  void why(std::string_view id) { answers_.push_back(show(*journal_.why(id))); }

  void walk(Cursor cursor) {
    for (int count = 0; count < kMostResults; ++count) {
      ask([&] {
        const auto result = cursor.next();
        if (!result) return;
        answers_.push_back(show(*result));
        last_ = cursor.why();
        answers_.push_back(show(**last_));
      });
    }
  }

  Journal journal_;
  std::optional<Explanation> last_;
  Strings answers_;
};

}  // namespace

Strings seeds() {
  Strings all;
  const auto add = [&](const Scratch& journal) {
    all.push_back(joined(pack_journal(journal.files(".segment"))));
    Inquiry(journal.path()).answers();
    require(!journal.files(".index").empty(), "questions leave an index");
    all.push_back(joined(pack_journal(journal.files())));
  };
  const Scratch golden;
  golden.replace(
      Scratch::files_in(headwater::test::in_checkout("tests/compat/golden/feed/1/journal")));
  add(golden);
  for (const std::size_t query : {3, 4, 7, 8}) {
    const Scratch journal;
    {
      Workload workload(std::string(kTables) + stateful_queries()[query], "forward");
      workload.feed().journal(journal.path(), {{"segment_size", query == 7 ? "1KiB" : "1MiB"}});
      workload.push(0, 4);
      if (query != 7) workload.finish();
      workload.feed().drain();
    }
    add(journal);
  }
  return all;
}

void run(std::string_view input) {
  static const Scratch kJournal;
  kJournal.replace(unpack_journal(parts_of(input)));
  attempt([&] { Audience(Reader::open(kJournal.path())).listen(); });
  const bool had_indexes = !kJournal.files(".index").empty();
  attempt([&] {
    const Strings answers = Inquiry(kJournal.path()).answers();
    if (had_indexes) return;
    require_same(answers, Inquiry(kJournal.path()).answers(), "a saved index changes no answer");
  });
}

}  // namespace hw::fuzz
