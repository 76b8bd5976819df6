#pragma once

#include <headwater.h>

#include <memory>
#include <span>
#include <vector>

#include "runtime/columns/column.hpp"
#include "runtime/columns/stream.hpp"

// Rows on their way across the C ABI. What comes in is checked for shape and type, and refused
// with Code::invalid_argument; whether text is UTF-8 is left to the receiver.
namespace hw::capi {

headwater_value to_c(const Value& value);
headwater_column to_c(const ColumnView& column);

Type column_type_of(headwater_type type);
// A copy, with the index 0. Its names are not checked.
Stream stream_of(const headwater_stream& stream);
ColumnView column_of(const headwater_column& column, std::size_t rows, const Field& field);
void read_batch(const headwater_batch& batch, const Stream& stream, std::vector<ColumnView>& into);
void read_row(const headwater_value* values, std::size_t count, const Stream& stream,
              std::vector<Value>& into);

// A stream as C sees it, with a copy of the names that it points to.
struct SharedStream : headwater_stream {
  explicit SharedStream(Stream original);
  SharedStream(const SharedStream&) = delete;
  SharedStream& operator=(const SharedStream&) = delete;

  Stream stream;
  std::vector<headwater_field> fields;
};

// The streams of one run. Explanations share them, and so can outlive the run.
class StreamCatalog {
 public:
  // Adds the stream if its index is new.
  const std::shared_ptr<const SharedStream>& share(const Stream& stream);
  // NULL if there is none.
  const SharedStream* find(std::size_t index) const;

 private:
  std::vector<std::shared_ptr<const SharedStream>> streams_;
};

}  // namespace hw::capi
