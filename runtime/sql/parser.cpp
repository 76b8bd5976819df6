#include "runtime/sql/parser.hpp"

#include <pg_query.h>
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
#include "runtime/base/text.hpp"
#include "runtime/expr/builtin.hpp"
#include "runtime/sql/limits.hpp"
#include "runtime/sql/parser_heap.hpp"

namespace hw::sql {
namespace {

template <class Message>
const Message& unpack(ParserHeap& heap,
                      Message* (*read)(ProtobufCAllocator*, size_t, const uint8_t*),
                      const PgQueryProtobuf& bytes) {
  const Message* message =
      heap.call(read, nullptr, bytes.len, reinterpret_cast<const uint8_t*>(bytes.data));
  if (message == nullptr) fail(Code::internal, "libpg_query cannot read its own parse tree");
  return *message;
}

// The parser's errors count characters from 1, whereas a SqlLocation counts bytes from 0.
[[noreturn]] void refuse_syntax(const PgQueryError& error, const std::string& sql,
                                const Tokens& tokens) {
  constexpr std::string_view kNear = " at or near \"";
  const std::string_view message = error.message;
  SqlLocation location = 0;
  for (int left = error.cursorpos; location < std::ssize(sql); ++location) {
    if ((sql[location] & 0xC0) != 0x80 && --left <= 0) break;
  }
  explain_syntax_error(tokens, location);
  const std::size_t near = std::min(message.find(kNear), message.size());
  refuse(location, "{}{}", message.substr(0, near), excerpt(message.substr(near)));
}

Token::Kind kind_of(const PgQuery__ScanToken& token) {
  if (token.keyword_kind >= PG_QUERY__KEYWORD_KIND__TYPE_FUNC_NAME_KEYWORD) {
    return Token::Kind::reserved;
  }
  if (token.keyword_kind != PG_QUERY__KEYWORD_KIND__NO_KEYWORD) return Token::Kind::keyword;
  switch (token.token) {
    case PG_QUERY__TOKEN__IDENT:
      return Token::Kind::name;
    case PG_QUERY__TOKEN__ICONST:
    case PG_QUERY__TOKEN__FCONST:
      return Token::Kind::number;
    case PG_QUERY__TOKEN__SCONST:
      return Token::Kind::text;
    default:
      return Token::Kind::symbol;
  }
}

Tokens scan(ParserHeap& heap, const std::string& sql) {
  const PgQueryScanResult result = heap.call(pg_query_scan, sql.c_str());
  if (result.error != nullptr) refuse_syntax(*result.error, sql, {});
  const auto& scanned = unpack(heap, pg_query__scan_result__unpack, result.pbuf);
  Tokens tokens;
  for (const PgQuery__ScanToken* token : std::span(scanned.tokens, scanned.n_tokens)) {
    if (token->token == PG_QUERY__TOKEN__SQL_COMMENT ||
        token->token == PG_QUERY__TOKEN__C_COMMENT) {
      continue;
    }
    if (tokens.size() == kMaxTokens) {
      refuse(token->start, "the query has more than {} tokens; put long lists in a lookup table",
             kMaxTokens);
    }
    const std::string_view word =
        std::string_view(sql).substr(token->start, std::max(token->end - token->start, 0));
    tokens.push_back({kind_of(*token), token->start, ascii_lower(word)});
    if (tokens.back().kind == Token::Kind::name &&
        word.size() > kMaxNameBytes + (word.starts_with('"') ? 2 : 0)) {
      refuse(token->start, "a name may have up to {} bytes; shorten it", kMaxNameBytes);
    }
  }
  return tokens;
}

void check_text(std::string_view sql) {
  if (sql.size() > kMaxSqlBytes) {
    refuse(0, "the query is longer than {} bytes; put long lists in a lookup table", kMaxSqlBytes);
  }
  const std::size_t bad = std::min<std::size_t>(
      sql.find('\0'), utf8::find_invalid(sql.begin(), sql.end()) - sql.begin());
  if (bad < sql.size())
    refuse(static_cast<SqlLocation>(bad), "a query must be UTF-8, with no zero byte");
}

void parse(std::string sql, const std::function<void(const std::vector<Statement>&)>& use) {
  if (sql.starts_with("\xEF\xBB\xBF")) sql.replace(0, 3, 3, ' ');  // a byte order mark
  ParserHeap heap;
  const Tokens tokens = scan(heap, sql);
  check_depth(tokens);
  refuse_foreign_syntax(tokens);
  const PgQueryProtobufParseResult result = heap.call(pg_query_parse_protobuf, sql.c_str());
  if (result.error != nullptr) refuse_syntax(*result.error, sql, tokens);
  const auto& tree = unpack(heap, pg_query__parse_result__unpack, result.parse_tree);
  std::vector<Statement> statements;
  auto first = tokens.begin();
  for (const PgQuery__RawStmt* raw : std::span(tree.stmts, tree.n_stmts)) {
    while (first->location < raw->stmt_location || first->word == ";") ++first;
    statements.push_back({raw->stmt, first->location});
  }
  use(statements);
}

// Runs `work` on a new thread and waits for it. The thread blocks all signals, so that the
// program's handlers run on its own threads.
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

void with_statements(std::string_view sql,
                     const std::function<void(const std::vector<Statement>&)>& use) {
  check_text(sql);
  run_on_own_stack([&] { parse(std::string(sql), use); });
}

}  // namespace hw::sql
