#pragma once

#include <functional>
#include <headwater.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

// Runs queries through the C ABI and gives what comes out as text, for tests to compare.
namespace headwater::test {

using Lines = std::vector<std::string>;

// A time, in seconds since the epoch.
Time at(double seconds);

// Times are in seconds, and NULL is "NULL".
std::string show(Value value);
std::string show(Row row);                   // its values, with commas between
std::string show_ids(Rows rows);             // with spaces between
std::string show(ExplanationView ancestry);  // "values <- input ids"

// The error that `action` throws. Its code is 0 if it throws none.
Error error_of(const std::function<void()>& action);

class Query {
 public:
  // With `forward`, the pipeline has a feed, which feed() reads.
  explicit Query(std::string_view sql, const Options& options = {}, bool forward = false);

  Pipeline* operator->() { return &*pipeline_; }
  Reader& reader() { return *reader_; }
  // Opens the partition if it is new.
  Source source(const std::string& table = "t", std::uint32_t partition = 0);

  // One call for each row, into table t.
  void push(std::initializer_list<Value> row) { push(source(), {row}); }
  // One batch. Returns how many rows were taken.
  std::size_t push(Source source, const std::vector<std::vector<Value>>& rows);

  // Each pulls what there is.
  Lines results();    // values
  Lines explained();  // values and input ids
  Lines rejected();   // "reason input ids"
  // "input t:1", "result v:1 <- t:1", "expired t:1", "watermark 10", "rejected t 1", "end".
  Lines feed();

  std::int64_t bytes_held() const;  // by all streams
  std::int64_t feed_stat(std::string_view stream, headwater_stat stat) const {
    return feed_->stat(stream, stat);
  }

  Lines finish() {
    pipeline_->finish();
    return results();
  }

 private:
  std::optional<Feed> feed_;
  std::optional<Reader> reader_;
  std::optional<Pipeline> pipeline_;
  std::map<std::pair<std::string, std::uint32_t>, Source> sources_;
  std::map<Source, Stream> tables_;
};

}  // namespace headwater::test
