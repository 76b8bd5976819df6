// Writes the journal of a run whose streams change, in the directory that it is given.

#include "forward/feed/feed.hpp"
#include "tests/integration/feed/changed_run.hpp"

int main(int count, char** arguments) {
  if (count != 2) return 2;
  const auto feed = std::make_shared<hw::Feed>();
  feed->open_journal(arguments[1], hw::JournalSettings::from({}));
  hw::test::write_changed_run(*feed->claim());
}
