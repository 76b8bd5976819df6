#pragma once

#include "runtime/print/output_buffer.hpp"
#include "runtime/provenance/model/explanation_cursor.hpp"

namespace hw::print {

// Writes rows and explanations in one format, straight from their columns.
class Printer {
 public:
  explicit Printer(OutputBuffer& out) : out_(out) {}
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  virtual ~Printer() = default;

  OutputBuffer& out() { return out_; }

  // Must come before rows whose streams may not be those of the last rows.
  virtual void recheck_streams() = 0;
  // Must come before a view's results. It prints what stands above them, if that is yet to come.
  virtual void header(const Stream& /*view*/, bool /*is_explained*/) {}
  // A line for a row, without its ancestors.
  virtual void row(const RowView& row) = 0;
  // The result that the cursor is at.
  virtual void explanation(const ExplanationCursor& why) = 0;

 protected:
  OutputBuffer& out_;
};

}  // namespace hw::print
