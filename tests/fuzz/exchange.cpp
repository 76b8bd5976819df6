// What one worker of a cluster sends another. Each part is a word that names a channel, and a
// message.

#include "capi/internal/headwater_host.h"
#include "tests/fuzz/harness/target.hpp"
#include "tests/support/query.hpp"

namespace hw::fuzz {
namespace {

using headwater::check;
using headwater::test::at;
using headwater::test::Query;
using Progress = std::vector<headwater_host_progress>;

constexpr std::size_t kWord = 8;
constexpr std::string_view kSql = R"(
    CREATE TABLE t (ts TIMESTAMP, k TEXT, v DOUBLE) WITH (event_time = 'ts');
    CREATE VIEW sums AS SELECT k, window_time AS ts, sum(v) AS v
      FROM HOP(t, ts, INTERVAL '5 seconds', INTERVAL '10 seconds') GROUP BY k, window_time;
    SELECT a.k, lag(b.v) OVER (PARTITION BY b.v ORDER BY a.ts) FROM sums a JOIN sums b
      ON a.v = b.v AND a.ts = b.ts)";

// One of two, of which worker 1 reads the table.
struct Worker {
  explicit Worker(std::uint32_t number) : query(kSql, enlisted(number), number == 0) {
    const headwater::Source source = query.source();
    if (number == 0) check(headwater_host_mark_remote(query->get(), source));
    check(headwater_host_count_channels(query->get(), &channels));
  }

  static headwater::Options enlisted(std::uint32_t number) {
    headwater::Options options;
    check(headwater_host_set_topology(options.get(), number, 2, 1));
    return options;
  }

  void end_channels() {
    const Progress ended(channels, {INT64_MAX, INT64_MAX});
    check(headwater_host_advance(query->get(), ended.data(), channels));
  }

  Query query;
  std::size_t channels = 0;
};

}  // namespace

Strings seeds() {
  Worker sender(1);
  for (int row = 0; row < 12; ++row) {
    sender.query.push({at(row), std::string(1, static_cast<char>('a' + row % 6)), row % 4 * 1.0});
  }
  sender.query->finish();
  sender.end_channels();
  Strings parts;
  for (std::size_t channel = 0; channel < sender.channels; ++channel) {
    std::function<void(std::string_view)> keep = [&](std::string_view message) {
      parts.push_back(std::string(kWord, static_cast<char>(channel)).append(message));
    };
    const auto call = [](void* context, std::uint32_t, headwater_text message) {
      (*static_cast<decltype(keep)*>(context))(headwater::view(message));
    };
    check(headwater_host_send(sender.query->get(), channel, call, &keep));
  }
  parts.push_back(joined(parts));
  return parts;
}

void run(std::string_view input) {
  Worker receiver(0);
  const headwater_code code = attempt([&] {
    for (const std::string_view part : parts_of(input)) {
      if (part.size() < kWord) continue;
      check(headwater_host_receive(receiver.query->get(),
                                   static_cast<unsigned char>(part[0]) % receiver.channels,
                                   headwater::text(part.substr(kWord))));
    }
    receiver.query->finish();
    receiver.end_channels();
    receiver.query.explained();
  });
  require(code == 0 || code == HEADWATER_CORRUPT, "the error blames the message");
}

}  // namespace hw::fuzz
