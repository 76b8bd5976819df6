// The interface of a text format. formats.cpp lists those that exist.

#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "bindings/connectors/rows/row_batch.hpp"
#include "bindings/connectors/rows/table.hpp"
#include "bindings/connectors/text/text_file.hpp"

namespace hw::connectors {

struct InferredSchema;

// Parses one file, and remembers what it has learnt about it, such as its header.
class RowParser {
 public:
  virtual ~RowParser() = default;

  // Moves rows from the text to the batch, until the batch is full or more text is needed.
  virtual void parse(LineBuffer& text, RowBatch& batch) = 0;
  // Whether it has learnt all that it will, so that a resumed run may skip rows without parsing
  // them.
  virtual bool is_settled() const { return true; }
  // What a resumed run must be told besides, since the rows that it skips may have taught it.
  virtual ParserState state() const { return {}; }
  virtual void restore(const ParserState& /*state*/) {}
  // A parser that reads later rows as this one would in its present state, for another thread. Null
  // if rows cannot be read out of order, or not yet.
  virtual std::unique_ptr<RowParser> fork() const { return nullptr; }
  // Called when a pipe has nothing more for now.
  virtual void waiting(const LineBuffer& /*text*/) {}
  // Called once, after the last row.
  virtual void ended(const LineBuffer& /*text*/) {}
};

struct TextFormat {
  std::string_view name;  // as FileOptions::format spells it
  // A file has this format if its name ends with one of these, in lower case and before any ".gz".
  std::span<const std::string_view> extensions;
  // Failing that, it has if this accepts its first line that is not blank, of which perhaps only
  // the start has arrived. May be null.
  bool (*recognises)(std::string_view line, bool is_whole);
  std::unique_ptr<RowParser> (*make_parser)(const Table& table, const FileOptions& options);
  InferredSchema (*infer_schema)(TextFile& text, const FileOptions& options);
};

// "csv, tsv or jsonl", for messages.
std::string format_names();
// Null if there is none of that name.
const TextFormat* format_named(std::string_view name);
// The format that `options` names, or else the one that the file's name or first line shows. Skips
// blank lines. Null if that line has yet to arrive.
const TextFormat* format_of(LineBuffer& text, const FileOptions& options);
// The same for a file that may grow. Refuses a JSON array, to which rows cannot be appended.
const TextFormat* format_of_growing(LineBuffer& text, const FileOptions& options);

// For parsers. Rejects the first line alone, so that the rows after it are still read.
void reject_line(LineBuffer& text, RowBatch& batch, Problem problem);
// For parsers that cannot go on after such a row.
[[noreturn]] void fail_as_overlong(const LineBuffer& text);
// For parsers. Rejects the first line if it is longer than kMostRowBytes.
void reject_overlong_line(LineBuffer& text, RowBatch& batch);

}  // namespace hw::connectors
