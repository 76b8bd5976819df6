// Any text as a query. One that opens is run, and must give the same results in every mode, and
// across a checkpoint.

#include <cctype>
#include <random>

#include "tests/fuzz/harness/workload.hpp"

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

namespace hw::fuzz {
namespace {

using Tokens = std::vector<std::string_view>;

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// Words, quoted texts and single signs, each with the spaces after it.
Tokens tokens_of(std::string_view sql) {
  Tokens tokens;
  while (!sql.empty()) {
    std::size_t end = sql[0] == '\'' ? std::min(sql.find('\'', 1), sql.size() - 1) + 1 : 1;
    while (is_in_word(sql[0]) && end < sql.size() && is_in_word(sql[end])) ++end;
    while (end < sql.size() && sql[end] == ' ') ++end;
    tokens.push_back(sql.substr(0, end));
    sql.remove_prefix(end);
  }
  return tokens;
}

int kind_of(std::string_view token) {
  const auto first = static_cast<unsigned char>(token[0]);
  if (std::isdigit(first) != 0) return '0';
  if (std::isalpha(first) != 0) return std::isupper(first) != 0 ? 'A' : 'a';
  return token.find_first_of("'(),") == 0 ? first : '+';
}

// Few changes of a byte leave SQL that parses. This puts tokens of the seeds in place of some that
// start and end in the same way.
std::string spliced(std::string_view sql, std::minstd_rand& random) {
  static const std::string kAllSeeds = joined(seeds());
  static const Tokens kStock = tokens_of(kAllSeeds);
  const Tokens tokens = tokens_of(sql);
  const auto run_in = [&](const Tokens& all, std::size_t longest) {
    const std::size_t first = random() % all.size();
    return std::span(all).subspan(first, std::min(1 + random() % longest, all.size() - first));
  };
  const std::size_t longest = random() % 2 == 0 ? 1 : 12;
  const auto old = run_in(tokens, longest);
  const auto depth_of = [](std::span<const std::string_view> run) {
    int depth = 0;
    for (const std::string_view token : run) depth += (token[0] == '(') - (token[0] == ')');
    return depth;
  };
  auto fresh = run_in(kStock, longest);
  for (int tries = 0; tries < 200; ++tries, fresh = run_in(kStock, longest)) {
    if (kind_of(fresh.front()) == kind_of(old.front()) &&
        kind_of(fresh.back()) == kind_of(old.back()) && depth_of(fresh) == depth_of(old)) {
      break;
    }
  }
  return std::string(sql.begin(), old.front().begin())
      .append(fresh.front().begin(), fresh.back().end())
      .append(1, ' ')
      .append(old.back().end(), sql.end());
}

// Without a memory limit, which cuts batches by what a pipeline holds, and so may reorder results.
void compare_runs(const std::string& sql) {
  constexpr int kHalf = Workload::kSteps / 2;
  const bool is_even = sql.size() % 2 == 0;
  Workload whole(sql, is_even ? "off" : "backward", "0");
  whole.push(0, Workload::kSteps);
  whole.finish();

  Workload before(sql, is_even ? "backward" : "off", "0");
  before.push(0, kHalf);
  Workload after(sql, is_even ? "backward" : "off", "0");
  after.pipeline().restore(before.save());
  after.push(kHalf, Workload::kSteps);
  after.finish();
  Strings resumed = before.output();
  resumed.insert(resumed.end(), after.output().begin(), after.output().end());
  require_same(whole.output(), resumed, "neither the mode nor a checkpoint changes the results");
}

}  // namespace

Strings seeds() {
  Strings all = lines_in("tests/fuzz/seeds", "stateless.sql");
  all.insert(all.end(), stateful_queries().begin(), stateful_queries().end());
  return all;
}

void run(std::string_view input) {
  const std::string sql = std::string(kTables).append(input);
  std::optional<Workload> limited;
  if (attempt([&] { limited.emplace(sql, "forward"); }) != 0) return;
  require(!limited->pipeline().plan().empty(), "a query that opens has a plan");
  const headwater_code code = attempt([&] {
    limited->listen();
    limited->push(0, Workload::kSteps);
    limited->finish();
    compare_runs(sql);
  });
  require(code == 0 || code == HEADWATER_LIMIT, "a query that opens runs");
  require(!limited->has_bad_feed(), "a query's feed can be read");
}

}  // namespace hw::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || random() % 4 == 0) return LLVMFuzzerMutate(data, size, most);
  return hw::fuzz::spliced({data, size}, random).copy(data, most);
}
