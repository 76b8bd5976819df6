#pragma once

#include <memory>

#include "bindings/cli/read/row_batch.hpp"
#include "bindings/cli/read/table.hpp"
#include "bindings/cli/read/text_file.hpp"

namespace hw::cli {

// One format of text file.
class RowParser {
 public:
  virtual ~RowParser() = default;

  // Moves rows from the text to the batch, until that has no room or more text is needed.
  virtual void parse(TextFile& text, RowBatch& batch) = 0;
  // Whether rows that it has not seen can be passed over without changing how it reads the rest.
  virtual bool is_settled() const { return true; }
  // A pipe has nothing more for now.
  virtual void waiting(const TextFile& /*text*/) {}
  virtual void ended(const TextFile& /*text*/) {}
};

std::unique_ptr<RowParser> csv_parser(const Table& table, const FileOptions& options);
std::unique_ptr<RowParser> jsonl_parser(const Table& table);

// Skips blank lines, and tells the format from the file's name or from what follows. Gives `any`
// if that has yet to arrive.
FileOptions::Format format_of(TextFile& text, const FileOptions& options);

// Fails if the first line shows JSON of another layout, as one message beats a rejection per line.
void refuse_other_json(const TextFile& text);

// Rejects the first line alone, so that the rows after it are still read.
void reject_line(TextFile& text, RowBatch& batch, Problem problem);
// Rejects a line that has outgrown the limit, if there is one.
void reject_overlong_line(TextFile& text, RowBatch& batch);

}  // namespace hw::cli
