#pragma once

#include <string>
#include <string_view>

#include "bindings/connectors/bus/registry/avro_schema.hpp"

namespace hw::connectors {

// Turns the data of one schema into JSON, so that columns find their fields as in any message.
class AvroDecoder {
 public:
  explicit AvroDecoder(AvroSchema schema);
  AvroDecoder(const AvroDecoder&) = delete;
  ~AvroDecoder();

  // A lone string has no quotes, and a lone null is nothing. Throws AvroError.
  void decode(std::string_view datum, std::string& json);

 private:
  AvroSchema schema_;
  Owned<avro_reader_t_, avro_reader_free> reader_;
  avro_value_t whole_{};  // of the schema with its references
  avro_value_t value_{};  // a part of that
};

}  // namespace hw::connectors
