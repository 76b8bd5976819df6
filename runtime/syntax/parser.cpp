#include "runtime/syntax/parser.hpp"

#include <pthread.h>
#include <utf8cpp/utf8/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <exception>
#include <mutex>
#include <system_error>

#include "runtime/base/error.hpp"
#include "runtime/syntax/advice.hpp"
#include "runtime/syntax/grammar.hpp"
#include "runtime/syntax/keywords.hpp"
#include "runtime/syntax/limits.hpp"

namespace hw::sql {
namespace {

void check_text(std::string_view sql) {
  if (sql.size() > kMaxSqlBytes) {
    refuse(0, "the query is longer than {} bytes; put long lists in a lookup table", kMaxSqlBytes);
  }
  const std::size_t bad = std::min<std::size_t>(
      sql.find('\0'), utf8::find_invalid(sql.begin(), sql.end()) - sql.begin());
  if (bad < sql.size())
    refuse(static_cast<SqlLocation>(bad), "a query must be UTF-8, with no zero byte");
}

// Errors point into `written`, which are the user's own among `words`.
tree::Script parse_words(const Tokens& words, const Tokens& written, Dialect dialect) {
  refuse_foreign_syntax(written, dialect);
  const Tokens tokens = classify(words, dialect);
  TreeBuilder builder(tokens, dialect);
  try {
    hw_sql_parse(builder);
  } catch (const SyntaxError& error) {
    refuse_syntax(written, error.location, dialect);
  }
  return std::move(builder.script);
}

// The thread blocks all signals, so that the program's handlers run on its own threads.
void run_on_own_stack(const std::function<void()>& work) {
  constexpr std::size_t kStackBytes = std::size_t{8} << 20;
  // At most eight run at once, or thousands of callers could use up the address space with stacks.
  static std::array<std::mutex, 8> turns;
  static std::atomic<std::size_t> callers = 0;
  const std::lock_guard turn(turns[callers++ % turns.size()]);
  struct Job {
    const std::function<void()>& work;
    std::exception_ptr thrown;
  } job{work, nullptr};
  const auto run = [](void* argument) -> void* {
    Job& job = *static_cast<Job*>(argument);
    try {
      job.work();
    } catch (...) {
      job.thrown = std::current_exception();
    }
    return nullptr;
  };
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread{};
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int problem = pthread_create(&thread, &attributes, run, &job);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  if (problem != 0) {
    fail(Code::out_of_memory, "cannot start a thread to read the query: {}",
         std::generic_category().message(problem));
  }
  pthread_join(thread, nullptr);
  if (job.thrown) std::rethrow_exception(job.thrown);
}

}  // namespace

tree::Script parse(std::string_view sql, Dialect dialect) {
  check_text(sql);
  const Tokens words = scan(sql, dialect);
  return parse_words(words, words, dialect);
}

// It is read as SELECT (text), so the text must not close that parenthesis.
tree::Script parse_expression(std::string_view text, Dialect dialect) {
  check_text(text);
  const Tokens written = scan(text, dialect);
  int depth = 0;
  for (const Token& token : written) {
    depth += (token.word == "(") - (token.word == ")");
    if (depth < 0 || token.word == ";") refuse(token.location, "write one condition, and no more");
  }
  Tokens words = scan("SELECT ()", dialect);
  for (std::size_t i = 0; i < words.size(); ++i)
    words[i].location = i < 2 ? 0 : written.back().location;
  words.insert(words.begin() + 2, written.begin(), written.end() - 1);
  return parse_words(words, written, dialect);
}

void read_sql(std::string_view text, const std::function<void()>& work) {
  try {
    run_on_own_stack(work);
  } catch (const Refusal& refusal) {
    throw Error(Code::invalid_sql, in_context(text, refusal.location(), refusal.what()));
  }
}

}  // namespace hw::sql
