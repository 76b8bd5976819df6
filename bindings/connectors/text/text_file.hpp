#pragma once

#include <memory>
#include <string>
#include <utility>

#include "bindings/connectors/base/file.hpp"
#include "bindings/connectors/text/growth.hpp"
#include "bindings/connectors/text/line_buffer.hpp"

namespace hw::connectors {

// A file as UTF-8, perhaps gzipped or in another encoding, a buffer at a time.
class TextFile : public LineBuffer {
 public:
  TextFile(const std::string& path, const std::string& encoding)
      : TextFile(File::to_read(path), encoding) {}
  // With a `growth`, which must outlive it, the file's end is not that of the text.
  TextFile(File file, const std::string& encoding, Growth* growth = nullptr)
      : LineBuffer(file.name()),
        file_(std::move(file)),
        bytes_(growth != nullptr ? growth->bytes_of(file_) : gunzipped(bytes_of(file_), name())) {
    if (!encoding.empty()) bytes_ = as_utf8(std::move(bytes_), encoding, name());
  }
  TextFile(const TextFile&) = delete;

  const File& file() const { return file_; }
  // Where its text comes from. A caller may wrap it in another stream.
  std::unique_ptr<Bytes>& bytes() { return bytes_; }

  bool fill() { return LineBuffer::fill(*bytes_); }

 private:
  File file_;
  std::unique_ptr<Bytes> bytes_;
};

}  // namespace hw::connectors
