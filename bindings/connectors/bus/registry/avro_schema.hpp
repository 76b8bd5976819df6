#pragma once

#include <avro.h>

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "bindings/connectors/bus/clients/reconnector.hpp"

namespace hw::connectors {

// A schema or a datum that cannot be read. It costs the rows concerned, and not the run.
class AvroError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What a schema says of one type and the Avro library does not keep.
struct AvroType {
  enum class Logical : std::uint8_t { none, decimal, date, time, timestamp, local_timestamp };
  struct Part {
    std::shared_ptr<const AvroType> type;
    std::vector<std::string> keys{};  // of a field: its name and its aliases, as JSON strings
  };

  Logical logical = Logical::none;
  std::int64_t scale = 0;   // a decimal's places, or the ticks in a second
  std::vector<Part> parts;  // a record's fields, a union's branches, or the type of the items
  std::vector<std::string> symbols;

  // With every named type written out.
  std::size_t type_count = 1;
  std::size_t depth = 1;
  bool takes_bytes = true;
};

class AvroSchema {
 public:
  // `references` are the schemas of the named types that it uses, each after those that it needs.
  AvroSchema(const std::string& text, const std::vector<std::string>& references);

  avro_schema_t get() const { return schema_; }
  // Itself if it has no references, and else a union of these and, last, itself.
  avro_schema_t with_references() const { return all_.get(); }
  const AvroType& type() const { return *type_; }

 private:
  Owned<avro_obj_t, avro_schema_decref> all_;
  avro_schema_t schema_;
  std::shared_ptr<const AvroType> type_;
};

}  // namespace hw::connectors
