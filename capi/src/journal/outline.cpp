#include "runtime/questions/outline.hpp"

#include "capi/src/guard.hpp"
#include "capi/src/journal/recorded.hpp"
#include "capi/src/options.hpp"

using namespace hw;
using namespace hw::capi;

namespace {

// The definitions, and the same as C sees them.
class Outline : public headwater_outline {
 public:
  Outline(const std::vector<Stream>& streams, std::vector<questions::Definition> made)
      : headwater_outline(), own_(std::move(made)) {
    own_.resize(streams.size());
    for (const Stream& stream : streams) catalog_.share(stream);
    for (std::size_t i = 0; i < streams.size(); ++i) add(streams[i], own_[i]);
    definitions = definitions_.data();
    count = definitions_.size();
  }

 private:
  void add(const Stream& stream, const questions::Definition& own) {
    auto& reads = reads_.emplace_back();
    for (const std::uint32_t read : own.reads) reads.push_back(catalog_.find(read));
    auto& tested = tested_.emplace_back();
    for (const auto& [table, column, expression, threshold, is_of_sum] : own.tested)
      tested.push_back({catalog_.find(table), column, to_c(expression), threshold, is_of_sum});
    definitions_.push_back({catalog_.find(stream.index), to_c(own.sql), reads.data(), reads.size(),
                            tested.data(), tested.size(), own.window});
  }

  std::vector<questions::Definition> own_;
  StreamCatalog catalog_;
  std::deque<std::vector<const headwater_stream*>> reads_;
  std::deque<std::vector<headwater_tested_column>> tested_;
  std::vector<headwater_definition> definitions_;
};

// Null if the query calls functions that were not given.
Outline* outline_from_sql(const sql::QueryText& text, const UserFunctions& functions) {
  try {
    const sql::BoundQuery query(text, functions);
    return new Outline(query.plan.streams, questions::outline_of(query));
  } catch (const Error& error) {
    if (error.code() != Code::invalid_sql) throw;
    return nullptr;
  }
}

// The latest stream of each name.
Outline* outline_from_streams(const RunIndex& run) {
  std::vector<Stream> streams;
  for (const auto& stream : run.streams) {
    if (stream && run.find_stream(stream->name) == stream.get()) streams.push_back(*stream);
  }
  return new Outline(streams, {});
}

}  // namespace

headwater_error* headwater_journal_outline(headwater_journal* journal, headwater_text result,
                                           const headwater_options* options,
                                           headwater_outline** outline) {
  return guard([&] {
    auto& made = out(outline, "outline");
    auto& self = required(journal, "journal");
    settings_of(options).allow_only({});
    const ResultCursorPtr found = result.size == 0 ? self.lookup.results({}, kNoTime, kNoTime)
                                                   : self.lookup.find(text_of(result, "the id"));
    const std::vector<QueryInForce> queries =
        read_queries(self.lookup.directory(), found->run().id);
    const QueryInForce* query = queries.empty() ? nullptr : &queries.back();
    if (result.size > 0) {
      const RowView& row = found->current();
      query = query_of(queries, row.stream->name, row.number);
    }
    if (query != nullptr) made = outline_from_sql(query->text, functions_of(options));
    if (made == nullptr) made = outline_from_streams(found->run());
  });
}

void headwater_outline_free(headwater_outline* outline) { delete static_cast<Outline*>(outline); }
